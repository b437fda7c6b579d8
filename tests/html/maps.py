"""What must hold of the map of any page."""

import re


def words(text):
    return "".join(re.findall(r"[^\W_]", text))


def faults(document):
    lines = document.markdown.split("\n")
    found = []
    holders = []
    claimed = set()
    for part in document.parts:
        if not 1 <= part.start < part.body <= part.end + 1 <= len(lines) + 1:
            found.append(("out of range", part))
            continue
        while holders and holders[-1].end < part.start:
            holders.pop()
        if holders and not holders[-1].start <= part.start <= part.end <= holders[-1].end:
            found.append(("crosses another", part))
        holders.append(part)
        head = lines[part.start - 1 : part.body - 1]
        # A mark or an address may stand inside a name, so its letters are looked for in order.
        for name in part.names:
            letters = iter(words(" ".join(head)))
            if not all(letter in letters for letter in words(re.split(r"\.|::", name)[-1])):
                found.append((f"{name} is not in the head", part))
        for anchor in part.anchors:
            if anchor in claimed or not part.start <= document.anchors[anchor] < part.body:
                found.append((f"#{anchor} leads elsewhere", part))
            claimed.add(anchor)
        if part.kind == "code" and not ("```" in head[0] and lines[part.end - 1].endswith("```")):
            found.append(("not a fence", part))
        if part.kind == "table" and not (head[-1].endswith("---|") and lines[part.end - 1].endswith("|")):
            found.append(("not a table", part))
        if part.kind == "heading" and "#" * part.level + " " not in head[0]:
            found.append(("not a heading", part))
    return found
