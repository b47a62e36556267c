"""Sample files of a given size."""

import base64
import io
import json
import random
import zipfile

from knowledge import vocabulary

MB = 1_000_000
LARGEST_KNOWLEDGE = 50 * MB


def prose(size: int) -> bytes:
    """Its megabytes repeat, but too far apart for a zip to notice."""
    chance = random.Random(0)
    words = vocabulary(chance)
    block = "".join(" ".join(chance.choices(words, k=60)) + ".\n\n" for _ in range(2_500)).encode()
    return (block * (size // len(block) + 1))[:size]


def pdf(pages: int) -> bytes:
    kids = " ".join(f"{4 + 2 * page} 0 R" for page in range(pages))
    sheet = "/MediaBox [0 0 595 842] /Resources << /Font << /F 3 0 R >> >>"
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Count {pages} /Kids [{kids}] {sheet} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ]
    for page in range(pages):
        drawing = f"BT /F 12 Tf 72 720 Td (Sample page {page + 1}) Tj ET"
        objects.append(f"<< /Type /Page /Parent 2 0 R /Contents {5 + 2 * page} 0 R >>")
        objects.append(f"<< /Length {len(drawing)} >>\nstream\n{drawing}\nendstream")
    file, index = bytearray(b"%PDF-1.4\n"), [f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"]
    for number, content in enumerate(objects, 1):
        index.append(f"{len(file):010} 00000 n \n")
        file += f"{number} 0 obj\n{content}\nendobj\n".encode()
    index.append(f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R >>\nstartxref\n{len(file)}\n%%EOF\n")
    return bytes(file) + "".join(index).encode()


def definitions(knowledge: dict[str, bytes], compression: int) -> bytes:
    """A zip of one agent with these files."""
    listed = json.dumps([{"file": f"knowledge/{name}"} for name in knowledge])
    with zipfile.ZipFile(file := io.BytesIO(), "w", compression, compresslevel=1) as archive:
        archive.writestr("agents/sample.yaml", f"name: Imported sample\nknowledge: {listed}\n")
        for name, content in knowledge.items():
            archive.writestr(f"knowledge/{name}", content)
    return file.getvalue()


def import_of(size: int) -> bytes:
    return definitions({"sample.txt": prose(size - 1_000)}, zipfile.ZIP_STORED)


def import_unpacking_to(size: int) -> bytes:
    count = -(-size // LARGEST_KNOWLEDGE)
    text = b"A sample line.\n" * ((size - 1_000) // count // 15)
    return definitions({f"sample-{number}.txt": text for number in range(count)}, zipfile.ZIP_DEFLATED)


def dry_run(archive: bytes) -> bytes:
    return json.dumps({"archive": base64.b64encode(archive).decode(), "dry_run": True}).encode()
