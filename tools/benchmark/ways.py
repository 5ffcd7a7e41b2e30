"""Other ways of asking, all on one packed store of the usual workload."""

from .peer import Trial
from .server import Server
from .shapes import load_and_pack, query_figures
from .system import CLASSES, ROOT, Figures, run, setup
from .workload import FIRST_NUMBER

BOSS: dict[str, object] = {"name": "boss", "files": "*", "delimiter": "|", "terminator": "$"}
BOSS |= {"type": 1, "subscriber": 6, "time": [7, 8], "measures": {"fee": 20, "discount": 21}}
MASKED = {"MS": [{"layout": "boss", "fields": [1, 6, 7, 8, 20, 23, 24], "mask": [6, 23]}]}

OPTIONS = {
    "Whole records": [],
    "Whole records, 8 requests in flight on each connection": ["--pipeline=8"],
    "A page of 50": ["--limit=50"],
    "A page of 50, newest first": ["--limit=50", "--newest-first"],
    "`SUMM` of two measures": ["--totals"],
    "A view of 7 fields, 2 of them masked": ["--column=MS"],
}


def java_client(server: Server) -> Figures:
    sources = ROOT / "tools/benchmark/java"
    path = f"{ROOT}/protocol/java/src/main/java"
    files = (sources / "ClientRate.java", sources / "QueryRate.java")
    run("javac", "-encoding", "UTF-8", "-sourcepath", path, "-d", CLASSES, *files)
    words = (server.port, FIRST_NUMBER, server.trial.workload.subscribers, server.trial.seconds)
    rate = run("java", "-cp", CLASSES, "org.cdrstore.benchmark.ClientRate", *words)
    return {"query_rate": float(rate)}


def over_tls(server: Server) -> Figures:
    certificate, key = server.trial.folder / "certificate.pem", server.trial.folder / "key.pem"
    words = "req -x509 -newkey rsa:2048 -nodes -subj /CN=bench -addext subjectAltName=IP:127.0.0.1"
    run("openssl", *words.split(), "-keyout", key, "-out", certificate)
    server.stop()
    server.start(server={"tls": {"certificate": str(certificate), "key": str(key)}})
    return query_figures(server.warm_bench("--tls", f"--ca={certificate}"))


def measure_ways(trial: Trial) -> Figures:
    setup("need_packages default-jdk-headless openssl")
    server = Server(trial, layouts=[BOSS], column_codes=MASKED)
    records = load_and_pack(server)["records"]
    server.warm_bench(seconds=1)
    ways = {name: query_figures(server.bench(*words)) for name, words in OPTIONS.items()}
    ways["Whole records, the Java client"] = java_client(server)
    ways["Whole records over TLS"] = over_tls(server)
    return {"records": records, "heading": "Way of asking", "rows": ways}
