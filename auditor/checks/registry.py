"""Every check, in the order in which `audit list` shows them."""

from auditor.checks import (
    answer_leak,
    argument_shape,
    duplicate_task,
    foreign_record,
    free_text_graded,
    inaction_passes,
    lookups_pass,
    malformed_task,
    missing_document,
    no_effect,
    not_checked,
    open_choice,
    policy_rule,
    scenario_contradicts_db,
    stale_copy,
    stale_rule,
    ungrounded_value,
    unknown_field,
    unknown_id,
    unscored_criteria,
    weak_substring,
)
from auditor.checks.case import Check

CHECKS: tuple[Check, ...] = (
    policy_rule.CHECK,
    unknown_id.CHECK,
    foreign_record.CHECK,
    ungrounded_value.CHECK,
    scenario_contradicts_db.CHECK,
    open_choice.CHECK,
    no_effect.CHECK,
    argument_shape.CHECK,
    free_text_graded.CHECK,
    missing_document.CHECK,
    answer_leak.CHECK,
    inaction_passes.CHECK,
    lookups_pass.CHECK,
    weak_substring.CHECK,
    unscored_criteria.CHECK,
    unknown_field.CHECK,
    duplicate_task.CHECK,
    malformed_task.CHECK,
    stale_copy.CHECK,
    stale_rule.CHECK,
    not_checked.CHECK,
)

# Released ids that report nothing any more. Users' baselines, decisions, settings and options may still name them.
RETIRED: tuple[Check, ...] = (
    Check("request-mismatch", "Retired: a model judge compares the outcome with what the scenario asks"),
)
