"""The review section of a suite's report: whose reviews count, and whether they accept."""

from __future__ import annotations

import datetime
from pathlib import Path

from ..._base.text import some
from ..._base.values import Json
from ..._documents.journal import read_records
from ..._documents.source import DocumentError, Place, with_line
from ..._findings.problems import Problems
from ..._loading.pack import check_against
from ..._model.suite import LoadedSuite, beside, same_name
from .content import changes, fingerprint
from .records import dependence, is_intact, signed_bytes
from .signatures import SignatureError, check_signature


def review_section(suite: LoadedSuite, signers: Path | None) -> Json:
    path = beside(suite.path, suite.stem, "reviews")
    records, damage = _read(path, suite)
    content = fingerprint(suite)
    reviews: list[Json] = []
    current: dict[str, list[tuple[str, Json]]] = {}
    for record in records:
        void = _staleness(record, content, suite)
        # A doubtful accept doesn't count. A doubtful objection still does: that errs towards red.
        if void is None and record["verdict"] == "accept":
            void = _doubt(record, suite, signers)
        review = {key: record[key] for key in ("reviewer", "verdict", "findings")}
        reviews.append({**review, "signed": "signature" in record, "counts": False, "void": void})
        if void is None:
            current.setdefault(same_name(record["reviewer"]), []).append((record["recorded_at"], reviews[-1]))
    latest = {name: _latest(own) for name, own in current.items()}
    for review in latest.values():
        review["counts"] = True
    objections = [review for review in latest.values() if review["verdict"] != "accept"]
    if damage:
        summary = f"{path.name} has lines that `review` did not write"
    elif objections or latest:
        summary = "; ".join(
            f"{review['reviewer']} says {review['verdict']}" for review in objections or latest.values()
        )
    else:
        summary = "no review counts" if records else f"there is no review in {path.name}"
    last = {same_name(review["reviewer"]): review for review in reviews}
    notes = damage + [f"{review['reviewer']}: {finding}" for review in objections for finding in review["findings"]]
    notes += [
        f"{each['reviewer']}'s {each['verdict']} doesn't count: {each['void']}."
        for each in last.values()
        if each["void"]
    ]
    accepted = bool(latest) and not objections and not damage
    return {
        "accepted": accepted,
        "summary": summary,
        "notes": notes,
        "signatures_checked": signers is not None,
        "reviews": reviews,
    }


def _latest(dated: list[tuple[str, Json]]) -> Json:
    """A merge can reorder lines, and a clock can be wrong. Where the two disagree, an objection stands."""
    by_line, by_date = dated[-1][1], max(reversed(dated), key=lambda each: each[0])[1]
    return by_date if by_line["verdict"] == "accept" else by_line


def _read(path: Path, suite: LoadedSuite) -> tuple[list[Json], list[str]]:
    """A line that can't be read might have been an objection, so it is never just skipped."""
    try:
        lines = read_records(path)
    except DocumentError as error:
        return [], [f"{path.name}: {error}"]
    records, damage = [], []
    for line, record in lines:
        problems = Problems()
        if isinstance(record, DocumentError):
            trouble = str(record)
        else:
            check_against("review.schema.json", record, Place.of_file(path, line), problems, "not a review record")
            trouble = (
                problems.errors[0].message if problems.errors else "" if is_intact(record) else "the record was edited."
            )
        if trouble:
            reviewer = record.get("reviewer") if isinstance(record, dict) else None
            aside = (
                f" Also, {reviewer} is an author." if isinstance(reviewer, str) and suite.is_author(reviewer) else ""
            )
            damage.append(f"{with_line(path.name, line)}: {trouble} Restore or remove the line.{aside}")
        elif record["suite"] == suite.path.name or not suite.path.with_name(Path(record["suite"]).name or "_").exists():
            records.append(record)  # else it is about another suite with the same stem
    return records, damage


def _staleness(record: Json, content: Json, suite: LoadedSuite) -> str | None:
    if changed := changes(record["content"], content):
        return f"it is stale, since {some(changed, 5)}"
    if suite.review_max_age_days is None:
        return None
    try:
        age = datetime.datetime.now(datetime.timezone.utc) - datetime.datetime.fromisoformat(record["recorded_at"])
    except (ValueError, TypeError):
        return "its date can't be read"
    days = age / datetime.timedelta(days=1)
    if days < -1:
        return "it is dated in the future"
    return (
        f"it is older than review_max_age_days ({suite.review_max_age_days:g})"
        if days > suite.review_max_age_days
        else None
    )


def _doubt(record: Json, suite: LoadedSuite, signers: Path | None) -> str | None:
    if reason := dependence(suite, record["reviewer"]):
        return reason
    try:
        if signers is not None:
            check_signature(signed_bytes(record), record.get("signature"), record["reviewer"], signers, suite)
    except SignatureError as error:
        return str(error)
    return None
