import gc
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from study.io.arrays import mapped_array, named_arrays


def test_threads_open_files_at_once_while_garbage_is_collected(tmp_path):
    np.save(tmp_path / "one.npy", np.arange(3))
    np.savez(tmp_path / "many.npz", one=np.arange(3))

    def read(depth):
        if depth:  # the parser's fault shows between threads whose stacks differ
            return read(depth - 1)
        with named_arrays(tmp_path / "many.npz") as arrays:
            stored = arrays["one"].tolist()
        return stored + mapped_array(tmp_path / "one.npy").tolist()

    def let_others_run(*_):
        time.sleep(0.0001)

    usual = gc.get_threshold()
    gc.set_threshold(10, 10**6, 10**6)
    gc.callbacks.append(let_others_run)
    try:
        with ThreadPoolExecutor(4) as pool:
            found = list(pool.map(read, range(40)))
    finally:
        gc.callbacks.remove(let_others_run)
        gc.set_threshold(*usual)
    assert found == [[0, 1, 2] * 2] * 40
