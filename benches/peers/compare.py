#!/usr/bin/env python3
"""Runs linfa-classify and its peers on the same data, one after another, and prints ratios.

A ratio is the peer's time over ours, so above 1 we are faster. Each contestant runs in a process of
its own; peak memory is that process's, with the data and, for peers, the interpreter.
"""

import argparse
import importlib
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import measure

HERE = Path(__file__).resolve().parent


def all_jobs():
    for path in sorted((HERE / "jobs").glob("*.py")):
        for job in importlib.import_module(f"jobs.{path.stem}").JOBS:
            yield path.stem, job


def build_runner():
    command = ["cargo", "bench", "--bench", "runner", "--no-run", "--message-format=json"]
    built = subprocess.run(command, cwd=HERE, stdout=subprocess.PIPE, check=True, text=True)
    messages = map(json.loads, built.stdout.splitlines())
    return [message["executable"] for message in messages if message.get("executable")][-1]


def run_peer(request):
    """The body of a peer's own process."""
    job = next(job for _, job in all_jobs() if job.name == request["job"])
    folder = Path(request["folder"])
    cell = np.float32 if request["float"] == "f32" else np.float64
    arrays = []
    for part in ("train", "test"):
        x = np.fromfile(folder / f"{part}_x", "<f8").reshape(-1, request["features"])
        arrays += [x.astype(cell, copy=False), np.fromfile(folder / f"{part}_y", "<f8").astype(int)]
    case = measure.Case(*arrays, request)
    try:
        job.peers[request["peer"]](case)
        print("\n" + json.dumps(case.results))
    except measure.Skip as reason:
        print("\n" + json.dumps({"skipped": str(reason)}))


def run_process(command, request):
    environment = {k: v for k, v in os.environ.items() if not k.startswith("OPENBLAS_")}
    for library in ("RAYON", "OMP", "OPENBLAS", "MKL"):
        environment[f"{library}_NUM_THREADS"] = str(request["threads"])
    cores = sorted(os.sched_getaffinity(0))[: request["threads"]]
    with tempfile.NamedTemporaryFile("r") as peak:
        # A child inherits its parent's peak memory, so a small program stands in between.
        metered = ["/usr/bin/time", "-f", "%M", "-o", peak.name, *command, json.dumps(request)]
        process = subprocess.run(
            ["timeout", str(request["timeout"]), *metered],
            env=environment,
            capture_output=True,
            text=True,
            preexec_fn=lambda: os.sched_setaffinity(0, cores),
        )
        if process.returncode == 124:
            return {"skipped": f"stopped after {request['timeout']} s"}
        if process.returncode:
            return {"skipped": "failed: " + " ".join(process.stderr.strip().splitlines()[-2:])}
        return {**json.loads(process.stdout.splitlines()[-1]), "peak MB": int(peak.read()) // 1024}


def show(name, result, ours):
    if "skipped" in result:
        print(f"  {name:<15} {result['skipped']}", flush=True)
        return
    cells = []
    for step, seconds in sorted(result["seconds"].items()):
        own = ours.get("seconds", {}).get(step) if result is not ours else None
        cells.append(f"{step} {seconds:.3g} s" + (f" ({seconds / own:.2f}x)" if own else ""))
    cells += [f"{quality} {value:.5g}" for quality, value in sorted(result["quality"].items())]
    print(f"  {name:<15} " + ", ".join(cells) + f", peak {result['peak MB']} MB", flush=True)


def compare(job, request, runner, chosen_peers):
    results = {"ours": run_process([runner], request)}
    show("ours", results["ours"], results["ours"])
    for name, peer in job.peers.items():
        if not re.search(chosen_peers, name):
            continue
        if isinstance(peer, str):
            results[name] = run_process([runner], {**request, "task": peer})
        else:
            results[name] = run_process([sys.executable, __file__], {**request, "peer": name})
        show(name, results[name], results["ours"])
    return results


def ratios(case, results):
    """Each step's ratio to the fastest peer that finished it, with a line that names both."""
    for step, own in results["ours"].get("seconds", {}).items():
        times = {name: result.get("seconds", {}).get(step) for name, result in results.items()}
        peers = [(seconds, name) for name, seconds in times.items() if seconds and name not in ("ours", "one fit")]
        if peers:
            seconds, name = min(peers)
            yield seconds / own, "{job} on {data}, {float}, {threads} thread(s)".format(**case) + f": {step}, {name}"


def summarise(cells):
    short = sorted(cell for cell in cells if cell[0] < 2)
    print(f"\n{len(cells) - len(short)} of {len(cells)} cells are at least twice as fast as their fastest peer.")
    for ratio, name in short:
        print(f"  {ratio:.2f}x {name}")


def main():
    import datasets

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="folder of superconductivity/ and covertype/")
    parser.add_argument("--jobs", default="", help="regular expression that picks jobs")
    parser.add_argument("--peers", default="", help="regular expression that picks peers")
    parser.add_argument("--on", nargs="+", help="data sets to use in place of each job's own")
    parser.add_argument("--float", nargs="+", default=["f32", "f64"], choices=["f32", "f64"])
    parser.add_argument("--threads", nargs="+", default=[1, 2], type=int)
    parser.add_argument("--repeats", default=5, type=int, help="most runs of each step")
    parser.add_argument("--budget", default=1.0, type=float, help="seconds after which a step is not repeated")
    parser.add_argument("--timeout", default=0, type=int, help="seconds after which a contestant is stopped")
    parser.add_argument("--runner", help="a runner that is already built")
    parser.add_argument("--log", type=Path, help="file to append each case to, as a line of JSON")
    options = parser.parse_args()

    runner = options.runner or build_runner()
    cells = []
    jobs = [(area, job) for area, job in all_jobs() if re.search(options.jobs, job.name)]
    for data in dict.fromkeys(name for _, job in jobs for name in options.on or job.data):
        if ":" not in data and not options.data:
            print(f"{data}: left out, as there is no --data")
            continue
        with tempfile.TemporaryDirectory() as folder:
            features = datasets.write(data, options.data, Path(folder))
            cases = [
                (area, job, cell, threads)
                for area, job in jobs
                if data in (options.on or job.data)
                for cell in options.float
                for threads in options.threads
            ]
            for area, job, cell, threads in cases:
                print(f"{job.name} on {data}, {cell}, {threads} thread(s)", flush=True)
                case = {"job": job.name, "data": data, "float": cell, "threads": threads}
                request = {
                    **case,
                    "area": area,
                    "task": job.task,
                    "settings": job.settings,
                    "source": str(options.data),
                    "folder": folder,
                    "features": features,
                    "repeats": options.repeats,
                    "budget": options.budget,
                    "timeout": options.timeout,
                }
                results = compare(job, request, runner, options.peers)
                cells += ratios(case, results)
                if options.log:
                    with options.log.open("a") as log:
                        print(json.dumps({**case, "results": results}), file=log)
    summarise(cells)


if __name__ == "__main__":
    if sys.argv[1:] and sys.argv[1].startswith("{"):
        run_peer(json.loads(sys.argv[1]))
    else:
        main()
