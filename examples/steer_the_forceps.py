"""Lowers the forceps by the measured distance, grasps the membrane and lifts it."""

import numpy as np

import vitreo

operation = vitreo.Operation("standard", seed=0, settings={"eye.erm_stage": 2})
tip_mm = np.array([1.0, 0.0, 1.5])
frame = operation.step(tip_mm)
while frame["membrane_distance_um"] > 0:  # your controller would read frame["oct_along"] instead
    tip_mm[2] -= min(0.05, 0.005 + frame["membrane_distance_um"] / 2000)
    frame = operation.step(tip_mm)

for closure, move_mm in [(0.5, 0), (1, 0)] + 30 * [(1, np.array([-0.03, 0, 0.015]))]:
    tip_mm += move_mm
    frame = operation.step(tip_mm, closure)
    for event in frame["events"]:
        print(f"{frame['time_s']:.2f} s: {event}")
print(f"peeled: {frame['erm_peeled_share']:.3f}")
