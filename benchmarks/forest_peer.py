"""Times the deep-forest package. It runs in that package's own environment, so it imports nothing of fd.

Usage: python forest_peer.py DATA.npz TREES LEVELS
"""

import json
import sys
import time

import numpy as np
from deepforest import CascadeForestClassifier

if __name__ == "__main__":
    data, trees, levels = np.load(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
    cascade = CascadeForestClassifier(
        n_trees=trees, max_layers=levels, n_tolerant_rounds=levels, n_jobs=1, random_state=0, verbose=0
    )
    start = time.process_time()
    cascade.fit(data["train"], data["labels"])
    seconds = time.process_time() - start
    predicted = cascade.predict(data["test"]).tolist()
    print(json.dumps({"seconds": seconds, "levels": cascade.n_layers_, "predicted": predicted}))
