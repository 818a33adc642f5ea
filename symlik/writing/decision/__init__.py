from symlik.writing.document import Document


def write_up(record, detail="full"):
    return Document()


def refusal(r, record):
    return str(r)
