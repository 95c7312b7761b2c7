/* XML, read by Expat and written as text. */
#include "io/xml.h"

#include "base/failure.h"
#include "base/memory.h"

#include <expat.h>
#include <string.h>

enum { CHUNK = 32 << 20 }; /* Expat scans an unfinished tag again with each chunk, so they are large */

typedef struct {
    XML_Parser parser;
    const char *document;
    tk_xml_handler *handle;
    void *user;
    size_t depth;
    tkgcn_status status;
} parse_state;

static void stop_unless_ok(parse_state *state, tkgcn_status status)
{
    state->status = status;
    if (status != TKGCN_OK)
        XML_StopParser(state->parser, XML_FALSE);
}

static void deliver(parse_state *state, tk_xml_event event)
{
    event.source = state->document + XML_GetCurrentByteIndex(state->parser);
    if (state->status == TKGCN_OK)
        stop_unless_ok(state,
                       event.depth < TK_MOST_XML_DEPTH
                           ? state->handle(&event, state->user)
                           : TK_FAIL(TKGCN_ERROR_FORMAT, "elements nest deeper than %d", TK_MOST_XML_DEPTH));
}

static void take_start(void *user, const char *name, const char **attributes)
{
    parse_state *state = user;
    deliver(state, (tk_xml_event){state->depth++, name, .attributes = attributes});
}

static void take_end(void *user, const char *name)
{
    (void)name;
    ((parse_state *)user)->depth--;
}

static void take_text(void *user, const char *text, int length)
{
    parse_state *state = user;
    deliver(state, (tk_xml_event){state->depth - 1, .text = text, .length = (size_t)length});
}

static void refuse_doctype(void *user, const char *name, const char *system, const char *public,
                           int has_subset)
{
    (void)name, (void)system, (void)public, (void)has_subset;
    stop_unless_ok(user, TK_FAIL(TKGCN_ERROR_FORMAT, "a DOCTYPE is not allowed, and VTK writes none"));
}

tkgcn_status tk_xml_parse(const char *document, size_t size, tk_xml_handler *handle, void *user)
{
    size_t blank = strspn(document, " \t\r\n");
    document += blank, size -= blank;
    parse_state state = {XML_ParserCreate(NULL), document, handle, user, 0, TKGCN_OK};
    if (!state.parser)
        return TK_FAIL(TKGCN_ERROR_MEMORY, "out of memory for an XML parser");
    XML_SetUserData(state.parser, &state);
    XML_SetElementHandler(state.parser, take_start, take_end);
    XML_SetCharacterDataHandler(state.parser, take_text);
    XML_SetStartDoctypeDeclHandler(state.parser, refuse_doctype);
    bool going = true;
    for (size_t done = 0; going && done <= size; done += CHUNK)
        going = XML_Parse(state.parser, document + done, (int)tk_min(CHUNK, size - done),
                          size - done < CHUNK) == XML_STATUS_OK;
    enum XML_Error error = XML_GetErrorCode(state.parser);
    if (!going && state.status == TKGCN_OK)
        state.status = TK_FAIL(error == XML_ERROR_NO_MEMORY ? TKGCN_ERROR_MEMORY : TKGCN_ERROR_FORMAT,
                               "the file is cut, or is not XML: %s", XML_ErrorString(error));
    if (state.status == TKGCN_ERROR_FORMAT)
        tk_prefix_message("line %zu", (size_t)XML_GetCurrentLineNumber(state.parser));
    XML_ParserFree(state.parser);
    return state.status == TKGCN_CANCELLED ? TKGCN_OK : state.status;
}

const char *tk_xml_attribute(const tk_xml_event *event, const char *name)
{
    for (const char **pair = event->attributes; *pair; pair += 2)
        if (strcmp(*pair, name) == 0)
            return pair[1];
    return "";
}

void tk_xml_print(tk_list *list, const char *text)
{
    for (; *text; text++)
        if (strchr("&<>\"'", *text))
            tk_list_print(list, "&#%d;", *text);
        else
            tk_list_add(list, text, 1);
}
