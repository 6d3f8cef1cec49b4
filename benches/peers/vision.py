"""Time DINOv2-small and SAM 2.1 tiny in `transformers`.

Usage: vision.py THREADS FOLDER, where the folder holds NAME/model.safetensors for both.
"""

# PyTorch is too large to install for its types alone.
# mypy: disable-error-code="import-not-found"

import json
import sys
import time
from collections.abc import Callable

import torch
import transformers


def seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(2):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def main(threads: str, folder: str) -> None:
    torch.set_num_threads(int(threads))
    small = transformers.Dinov2Config(hidden_size=384, num_attention_heads=6, image_size=518)
    dinov2 = transformers.Dinov2Model.from_pretrained(f"{folder}/dinov2-small", config=small)
    tiny = transformers.Sam2Config()
    sam = transformers.Sam2Model.from_pretrained(f"{folder}/sam2.1-hiera-tiny", config=tiny)
    pixels, point = torch.randn(1, 3, 1024, 1024), torch.full((1, 1, 1, 2), 512.0)
    embeddings = []
    results = {
        "DINOv2 at 518": seconds(lambda: dinov2(pixels[..., :518, :518])),
        "SAM encoder": seconds(lambda: embeddings.append(sam.get_image_embeddings(pixels))),
        "SAM point": seconds(lambda: sam(image_embeddings=embeddings[0], input_points=point)),
    }
    print(json.dumps({**results, "version": torch.__version__}))


if __name__ == "__main__":
    with torch.inference_mode():
        main(*sys.argv[1:])
