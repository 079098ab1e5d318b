"""The forms that add, edit and retire. A refused one comes back as it was typed."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from starlette.responses import Response

from gitmem.dashboard import fields
from gitmem.dashboard.visit import Notice, Visit
from gitmem.errors import Conflict, GitmemError, UsageError
from gitmem.model.learning import FIELDS, qualified_name
from gitmem.proposals.results import Outcome

_NOTICES = {
    "proposed": Notice("Proposed"),
    "queued": Notice("Queued, not sent yet", tone="warn"),
    "saved": Notice("Saved"),
    "deduped": Notice("Nothing new", tone="info"),
}


class _DeclinedBefore(Conflict):
    """The form comes back with a field for the reason to ask again."""


def add_form(visit: Visit, error: GitmemError | None = None) -> Response:
    return _form(visit, "editor.html", visit.form, error, row=None)


def edit_form(visit: Visit, error: GitmemError | None = None) -> Response:
    dossier = visit.memory.dossier(visit.name)
    published = fields.texts_of(dossier.learning)
    typed = published | _changed(visit.form, published) | {"again": visit.form.get("again", "")}
    shown = fields.fingerprints(published)
    return _form(visit, "editor.html", typed, error, row=dossier, shown=shown)


def retire_form(visit: Visit, error: GitmemError | None = None) -> Response:
    return _form(visit, "retire.html", visit.form, error, row=visit.memory.dossier(visit.name))


def add(visit: Visit) -> Response:
    def propose(again: str) -> Outcome:
        values = fields.values_of({name: text for name, text in visit.form.items() if text.strip()})
        summary, detail = values.pop("summary", ""), values.pop("detail", "")
        scope = visit.form.get("scope") or None
        return visit.memory.learn(
            summary, detail, again=again, scope=scope, source_type="human", **values
        )

    return _submit(visit, propose, add_form)


def edit(visit: Visit) -> Response:
    def propose(again: str) -> Outcome:
        published = fields.texts_of(visit.memory.show(visit.name))
        changed = _changed(visit.form, published)
        if not changed:
            raise UsageError("nothing was changed", "edit a field, then propose it")
        _require_unchanged(visit.form, {name: published[name] for name in changed})
        unset = [name for name, text in changed.items() if name in FIELDS and not text.strip()]
        values = fields.values_of({name: changed[name] for name in changed.keys() - unset})
        return visit.memory.update(visit.name, unset=unset, again=again, **values)

    return _submit(visit, propose, edit_form)


def retire(visit: Visit) -> Response:
    def propose(again: str) -> Outcome:
        return visit.memory.retire(
            visit.name,
            visit.form.get("reason", ""),
            superseded_by=visit.form.get("superseded_by", "").strip() or None,
            delete=bool(visit.form.get("delete")),
            again=again,
        )

    return _submit(visit, propose, retire_form)


def _form(
    visit: Visit,
    template: str,
    typed: Mapping[str, str],
    error: GitmemError | None,
    **values: object,
) -> Response:
    return visit.page(
        template,
        error=error,
        typed=typed,
        controls=fields.CONTROLS,
        facets=visit.memory.browse(limit=0).facets,
        ask_again=isinstance(error, _DeclinedBefore) or bool(typed.get("again")),
        **values,
    )


def _changed(form: Mapping[str, str], published: Mapping[str, str]) -> dict[str, str]:
    """The fields that the user changed, whatever has been published since the form was shown."""
    shown = (form.get("shown") or fields.fingerprints(published)).split()
    # A browser sends nothing for a box that is not ticked.
    typed = {"always": "", **form} if form.get("shown") else form
    return {
        name: text
        for name, text in typed.items()
        if name in published and fields.fingerprint(name, text) not in shown
    }


def _require_unchanged(form: Mapping[str, str], published: Mapping[str, str]) -> None:
    for name, text in published.items():
        if form.get("shown") and fields.fingerprint(name, text) not in form["shown"].split():
            cause = f"someone has changed its {name} since this form was shown"
            raise Conflict(
                cause, "read the learning again; to replace their change, send this anew"
            )


def _submit(
    visit: Visit,
    propose: Callable[[str], Outcome],
    form: Callable[[Visit, GitmemError], Response],
) -> Response:
    try:
        outcome = propose(visit.form.get("again", ""))
    except GitmemError as error:
        return form(visit, error)
    if outcome.status == "declined":
        said = f': "{outcome.reason}"' if outcome.reason else ""
        hint = "to ask once more, say why at the end of the form"
        return form(visit, _DeclinedBefore(f"a reviewer has declined this before{said}", hint))

    notice = replace(_NOTICES[outcome.status], text=outcome.hint)
    if proposal := outcome.proposal:
        is_open = proposal.state == "open"
        links = {"Review it": visit.links.to("proposals", proposal.name)} if is_open else {}
        return visit.go(replace(notice, links=links), "proposals")
    if outcome.status == "saved" and visit.form.get("delete"):
        return visit.go(Notice("Deleted"), "")
    name = qualified_name(outcome.scope, outcome.id)
    return visit.go(replace(notice, links={"Read it": visit.links.learning(name)}), "")
