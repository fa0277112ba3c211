"""A quarter of a car drives over a speed bump. Usage: suspension.py SPRING DAMPER TYRE"""

import json
import math
import sys

BODY, WHEEL, GRAVITY, STEP = 300.0, 40.0, 9.81, 2e-4  # kg, kg, m/s², s
TYRES = {"soft": 150_000.0, "standard": 200_000.0, "run_flat": 280_000.0}  # N/m


def road(time: float) -> float:
    return 0.06 * math.sin(math.pi * time / 0.25) ** 2 if time < 0.25 else 0.0


def simulate(spring: float, damper: float, tyre: float) -> dict[str, float]:
    body = wheel = body_speed = wheel_speed = jolt = travel = 0.0
    weight = least_load = (BODY + WHEEL) * GRAVITY
    for step in range(round(2 / STEP)):
        strut = spring * (wheel - body) + damper * (wheel_speed - body_speed)
        load = max(0.0, weight + tyre * (road(step * STEP) - wheel))
        body_speed += STEP * strut / BODY
        wheel_speed += STEP * (load - weight - strut) / WHEEL
        body, wheel = body + STEP * body_speed, wheel + STEP * wheel_speed
        jolt, least_load = max(jolt, abs(strut) / BODY), min(least_load, load)
        travel = max(travel, abs(body - wheel))
    return {"jolt": jolt, "grip": least_load / weight, "travel": 1000 * travel}


if __name__ == "__main__":
    print(json.dumps(simulate(float(sys.argv[1]), float(sys.argv[2]), TYRES[sys.argv[3]])))
