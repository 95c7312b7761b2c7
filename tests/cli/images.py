"""Decodes the PNG and GIF files that tkgcn writes."""

import struct
import zlib

WHITE = (255, 255, 255)


def predict(kind, left, up, corner):
    nearest = min((left, up, corner), key=lambda value: abs(left + up - corner - value))
    return (0, left, up, (left + up) // 2, nearest)[kind]


def decode_png(data):
    """Returns rows of (red, green, blue)."""
    assert data[:8] == b"\x89PNG\r\n\x1a\n"
    width, height, depth, colour_type = struct.unpack(">IIBB", data[16:26])
    assert (depth, colour_type) == (8, 2)
    packed, at = b"", 8
    while at < len(data):
        size, kind = struct.unpack(">I4s", data[at : at + 8])
        packed += data[at + 8 : at + 8 + size] if kind == b"IDAT" else b""
        at += size + 12
    raw, stride, rows = zlib.decompress(packed), 3 * width + 1, []
    above = [0] * (stride + 2)
    for start in range(0, height * stride, stride):
        row = [0, 0, 0]
        for i, byte in enumerate(raw[start + 1 : start + stride]):
            row.append((byte + predict(raw[start], row[i], above[i + 3], above[i])) % 256)
        rows.append([tuple(row[i : i + 3]) for i in range(3, len(row), 3)])
        above = row
    return rows


def expand_lzw(data, width):
    clear, bits = 1 << width, int.from_bytes(data, "little")
    table, previous, indices = [], b"", b""
    while True:
        size = min(12, max(width + 1, len(table).bit_length()))
        code, bits = bits & ((1 << size) - 1), bits >> size
        if code == clear + 1:
            return indices
        if code == clear:
            table, previous = [bytes([i % 256]) for i in range(clear + 2)], b""
            continue
        entry = table[code] if code < len(table) else previous + previous[:1]
        table += [previous + entry[:1]] if previous else []
        indices, previous = indices + entry, entry


def decode_gif(data):
    """Returns each frame as it is shown, in the form of decode_png()."""
    assert data[:6] == b"GIF89a"
    width, height, flags = struct.unpack("<HHB", data[6:11])
    at = 13 + 3 * (2 << (flags & 7))
    palette = [tuple(data[i : i + 3]) for i in range(13, at, 3)]
    frames, transparent = [[[WHITE] * width] * height], None
    while data[at] != 0x3B:
        is_image = data[at] == 0x2C
        head, body = data[at : at + (11 if is_image else 2)], b""
        at += len(head)
        while data[at]:
            body, at = body + data[at + 1 : at + 1 + data[at]], at + 1 + data[at]
        at += 1
        if is_image:
            left, top, columns, _ = struct.unpack("<4H", head[1:9])
            frames.append([list(row) for row in frames[-1]])
            for i, index in enumerate(expand_lzw(body, head[10])):
                if index != transparent:
                    frames[-1][top + i // columns][left + i % columns] = palette[index]
        elif head[1] == 0xF9:
            transparent = body[3] if body[0] & 1 else None
    return frames[1:]


def runs(flags, shortest):
    """The ranges of at least `shortest` true flags in a row."""
    found, start = [], 0
    for at, flag in enumerate([*flags, False]):
        if not flag:
            found += [range(start, at)] if at - start >= shortest else []
            start = at + 1
    return found


def panels(image, side):
    """The filled squares of about this side, as [row][column] of images."""
    solid = [runs((pixel != WHITE for pixel in row), side - 4) for row in image]
    return [
        [[image[y][xs.start : xs.stop] for y in ys] for xs in solid[ys[len(ys) // 2]]]
        for ys in runs(solid, side - 4)
    ]


def lightness(panel, across=0.5, down=0.5):
    red, green, blue = panel[int(down * len(panel))][int(across * len(panel[0]))]
    return 0.3 * red + 0.6 * green + 0.1 * blue
