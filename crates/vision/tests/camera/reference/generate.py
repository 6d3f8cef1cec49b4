"""Store what `transformers` computes from a picture of our own, for the parity tests.

Run it in this folder, with torch, transformers and pillow installed. An argument names a folder
that holds dinov2-small/ and sam2.1-hiera-tiny/; without it they are downloaded.
"""

import json
import sys
from pathlib import Path

import numpy as np
import torch
import transformers
from PIL import Image, ImageDraw
from torch.nn.functional import interpolate

POINTS = [[0.52, 0.62], [0.2, 0.35], [0.5, 0.93]]


def draw() -> Image.Image:
    picture = Image.new("RGB", (112, 84), (150, 190, 235))
    pen = ImageDraw.Draw(picture)
    pen.rectangle([0, 34, 112, 84], fill=(70, 120, 50))
    pen.polygon([(52, 34), (60, 34), (100, 84), (12, 84)], fill=(125, 120, 115))
    pen.rectangle([20, 30, 23, 52], fill=(80, 55, 30))
    pen.ellipse([10, 14, 34, 38], fill=(25, 80, 35))
    pen.ellipse([49, 44, 68, 61], fill=(210, 40, 30))
    return picture


def pixels(picture: Image.Image, rows: int, columns: int) -> torch.Tensor:
    values = torch.from_numpy(np.array(picture)).permute(2, 0, 1)[None] / 255
    values = interpolate(values, (rows, columns), mode="bilinear")
    mean, spread = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])[..., None, None]
    return (values - mean) / spread


def sample(values: torch.Tensor, step: int) -> list[float]:
    return [round(value, 5) for value in values.flatten()[::step].tolist()]


def runs(mask: torch.Tensor) -> list[int]:
    """The indices at which the mask, read by rows from False, changes."""
    return np.flatnonzero(np.diff(mask.flatten().numpy(), prepend=False)).tolist()


def small_depth_anything(kind: str) -> transformers.DepthAnythingForDepthEstimation:
    torch.manual_seed(1)
    backbone = transformers.Dinov2Config(
        hidden_size=16,
        num_hidden_layers=5,
        num_attention_heads=2,
        image_size=70,
        out_indices=[1, 2, 4, 5],
        reshape_hidden_states=False,
    )
    config = transformers.DepthAnythingConfig(
        backbone_config=backbone,
        reassemble_hidden_size=16,
        neck_hidden_sizes=[4, 6, 8, 10],
        fusion_hidden_size=8,
        head_hidden_size=6,
        depth_estimation_type=kind,
        max_depth=80 if kind == "metric" else 1,
    )
    model = transformers.DepthAnythingForDepthEstimation(config).eval()
    # The usual start is so near zero that a wrong layer would pass.
    for name, weights in model.named_parameters():
        weights.normal_(std=weights[0].numel() ** -0.5 if weights.dim() > 1 else 0.3)
        if name.endswith(("norm1.weight", "norm2.weight", "layernorm.weight", "conv3.bias")):
            weights += 1
    return model


def main() -> None:
    source = sys.argv[1] if len(sys.argv) > 1 else "facebook"
    picture = draw()
    picture.save("picture.png")
    reference = {"transformers": transformers.__version__, "points": POINTS}
    for kind in ("metric", "relative"):
        model = small_depth_anything(kind)
        reference[kind] = sample(model(pixels(picture, 98, 126)).predicted_depth, 23)
    model.save_pretrained("depth-anything")

    dinov2 = transformers.Dinov2Model.from_pretrained(f"{source}/dinov2-small")
    reference["dinov2"] = sample(dinov2(pixels(picture, 252, 336)).last_hidden_state[0, 1:], 101)

    sam = transformers.Sam2Model.from_pretrained(f"{source}/sam2.1-hiera-tiny")
    embeddings = sam.get_image_embeddings(pixels(picture, 1024, 1024))
    reference["sam"] = [sample(level.permute(0, 2, 3, 1), 2003) for level in embeddings]
    points = torch.tensor(POINTS)[None, :, None] * 1024 - 0.5
    found = sam(image_embeddings=embeddings, input_points=points)
    reference["qualities"] = sample(found.iou_scores, 1)
    reference["masks"] = [runs(mask > 0) for mask in found.pred_masks.flatten(0, 2)]
    Path("reference.json").write_text(json.dumps(reference, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    with torch.no_grad():
        main()
