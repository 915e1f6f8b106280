"""Text in the form that an item's fields promise: bounded, with no NUL and one kind of line end."""

from engine.sources import limits


def one_line(text: str) -> str:
    return " ".join(text.replace("\0", "").split())[: limits.SUBJECT_CHARACTERS]


def body_text(text: str) -> str:
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    text = text.replace("\0", "").strip()
    if len(text) <= limits.BODY_CHARACTERS:
        return text
    end = limits.BODY_CHARACTERS // 4
    return f"{text[: limits.BODY_CHARACTERS - end]}\n…\n{text[-end:]}"
