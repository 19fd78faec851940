"""What "right or silent" means for a report on a fault whose kind is known."""

from satmdp.audit.judging.kinds import CAUSES, FEATURES


def assert_diagnosis(report, kind):
    kinds = {failure.kind for failure in report.failures}
    assert kind is None or kind in kinds, report
    assert kinds & CAUSES.keys() <= {kind}, report
    for failure in report.failures:
        assert failure.kind not in FEATURES or failure.kind in failure.shared, report
