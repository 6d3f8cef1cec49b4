"""Write reference.json: random boxes, and what pycocotools 2.0 makes of them."""

import json
import random
from pathlib import Path

from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

random.seed(1)
labels: list[list[float]] = []
detections: list[list[float]] = []
for picture in range(20):
    for _ in range(random.randrange(5)):
        box = [random.uniform(0, 90), random.uniform(0, 40)]
        box += [random.uniform(15, 60), random.uniform(15, 40)]
        kind = random.randrange(3)
        labels.append([picture, kind, *(round(value, 2) for value in box)])
        for _ in range(random.choice([0, 1, 1, 1, 2, 3])):
            spread = random.choice([0.5, 2, 5])
            near = [round(abs(value + random.gauss(0, spread)), 2) for value in box]
            guess = kind if random.random() < 0.8 else random.randrange(4)
            detections.append([picture, guess, *near, round(random.random(), 4)])

truth = COCO()
truth.dataset = {
    "info": {},
    "images": [{"id": picture} for picture in range(20)],
    "categories": [{"id": kind} for kind in range(4)],
    "annotations": [
        {
            "id": at + 1,
            "image_id": picture,
            "category_id": kind,
            "bbox": box,
            "iscrowd": 0,
            "area": 1,
        }
        for at, (picture, kind, *box) in enumerate(labels)
    ],
}
truth.createIndex()
results = [
    {"image_id": picture, "category_id": kind, "bbox": box, "score": score}
    for picture, kind, *box, score in detections
]
scores = COCOeval(truth, truth.loadRes(results), "bbox")
scores.evaluate()
scores.accumulate()
scores.summarize()
whole = [one for one in scores.evalImgs if one and one["aRng"] == scores.params.areaRng[0]]
reference = {
    "labels": labels,
    "detections": detections,
    "ap50_95": scores.stats[0],
    "ap50": scores.stats[1],
    "found": sum(int((one["dtMatches"][0] > 0).sum()) for one in whole),
}
Path(__file__).with_name("reference.json").write_text(json.dumps(reference) + "\n")
