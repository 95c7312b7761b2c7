/* XML, read by Expat and written as text. */
#pragma once

#include "io/list.h"

enum { TK_MOST_XML_DEPTH = 16 };

/* A start tag, or text. */
typedef struct {
    size_t depth;            /* 0 for the root element and for the text in it */
    const char *name;        /* NULL for text */
    const char **attributes; /* names and values, up to a NULL */
    const char *text;        /* decoded, in pieces of any `length` */
    size_t length;
    const char *source; /* where it starts in the document */
} tk_xml_event;

/* Returns TKGCN_CANCELLED to end the parse as a success. */
typedef tkgcn_status tk_xml_handler(const tk_xml_event *event, void *user);

/* Refuses a DOCTYPE, so no entity is ever expanded. */
tkgcn_status tk_xml_parse(const char *document, size_t size, tk_xml_handler *handle, void *user);

/* Empty if the tag lacks it. */
const char *tk_xml_attribute(const tk_xml_event *event, const char *name);

/* Prints text, which tk_clean_text() has passed, so that it stays text in an element or an attribute. */
void tk_xml_print(tk_list *list, const char *text);
