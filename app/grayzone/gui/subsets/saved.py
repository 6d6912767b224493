"""The Filter menu's entries for using, saving, editing and deleting saved queries."""

from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from grayzone.errors import GrayzoneError
from grayzone.gui.session import Session
from grayzone.gui.subsets.scope import Scope
from grayzone.gui.widgets import dialogs
from grayzone.gui.widgets.text import one_line, plain_caption, plain_tooltip
from grayzone.project.queries import Queries


def add_saved_queries(menu: QMenu, parent: QWidget, session: Session, scope: Scope) -> None:
    saved = session.project.saved_queries
    menu.setToolTipsVisible(True)
    for name, query in saved.items():
        use = partial(_ask, scope, Queries.of(session.project).saved_term(name))
        menu.addAction(plain_caption(f"Saved: {name}"), use).setToolTip(plain_tooltip(query))
    menu.addAction("Save this query…", partial(_save, parent, session, scope))
    if saved:
        editing, deleting = menu.addMenu("Edit a saved query"), menu.addMenu("Delete a saved query")
        for name, query in saved.items():
            editing.addAction(plain_caption(name), partial(_ask, scope, query))
            deleting.addAction(plain_caption(name), partial(_delete, parent, session, scope, name))
    menu.addSeparator()


def _ask(scope: Scope, query: str) -> None:
    scope.query = query


def _save(parent: QWidget, session: Session, scope: Scope) -> None:
    query, queries = scope.settled_subset().query, Queries.of(session.project)
    if not query:
        raise GrayzoneError("There is no query to save. Type one, or tick values in the Filter menu.")
    if not (name := dialogs.ask_text(parent, "Save this query", "A new name, or that of one to replace:")):
        return
    old = queries.namesake(name)
    if old is None or dialogs.confirm(parent, f"Replace {old}? It is now: {queries.saved()[old]}", "Replace"):
        session.edit_many(lambda project: project.save_query(name, query))
        session.announced.emit(f"Saved. Any query can now use it as {queries.saved_term(name)}")


def _delete(parent: QWidget, session: Session, scope: Scope, name: str) -> None:
    project = session.project
    query = project.saved_queries.get(name, "")
    if dialogs.confirm(parent, f"Delete the saved query {one_line(name)}? It is: {query}", "Delete"):
        project.delete_query(name)
        scope.query = query if scope.query == Queries.of(project).saved_term(name) else scope.query
