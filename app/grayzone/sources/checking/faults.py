"""Choosing the checks that a reading must pass, and running them in order."""

from grayzone.sources.checking import columns, structure
from grayzone.sources.checking.passages import is_guessed, lost_prose, lost_user
from grayzone.sources.checking.sample import Fault, Sample
from grayzone.sources.roles import NO_COLUMN, Roles, guess_roles, is_export
from grayzone.sources.table import FileKind, Table


def fault_of(table: Table, roles: Roles, *, is_pointed: bool = False) -> Fault | None:
    """Return what makes a reading of a file doubtful, if anything.

    `roles` are those that were asked for. A reading that `is_pointed` may leave out any part of the file.
    """
    if is_export(table) or not table.rows or not (found := guess_roles(table, roles)).response:
        return None
    sample = Sample(table, found, is_pointed)
    checks = [structure.raw_messages, structure.merged_speakers]
    # The other kinds have readers of their own, which know a failed request and what is safe to leave out.
    if table.kind is FileKind.PLAIN:
        checks += [columns.empty_responses, structure.merged_conversations, structure.repeated_turns]
        # A guess must also account for the rest of the file.
        if not is_pointed:
            checks += [structure.unread_records, structure.unread_parts, lost_prose, columns.rival_llms]
            checks += [columns.rival_response, columns.idle_responses]
            checks += [structure.mixed_records, structure.mixed_steps]
            checks += [structure.unread_conversations] if is_guessed(table) else []
            checks += [columns.rival_prompt] if roles.prompt is None else []
    if roles.prompt != NO_COLUMN:
        checks.append(columns.empty_prompts)
        checks += (
            [lost_user, structure.unread_requests] if table.kind is FileKind.PLAIN and not is_pointed else []
        )
    return next(filter(None, (check(sample) for check in checks)), None)
