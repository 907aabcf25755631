"""An analyst's script, which runs in a folder of their own beside the files that it reads."""

import json
import sys

import factorscreen as fs

fitted = fs.fit(fs.read("cohort.csv", signal="pupil_mm"))
fitted.save("saved.json")
shift = fs.read("shift.csv", signal="pupil_mm")
results = {"fitted": fitted.screen(shift), "loaded": fs.load("exported.json").screen(shift)}
verdicts = {name: [verdict.model_dump() for verdict in own] for name, own in results.items()}
print(json.dumps({**verdicts, "modules": list(sys.modules)}))
