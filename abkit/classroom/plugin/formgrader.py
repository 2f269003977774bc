"""Formgrader's pages, where they would hang or fail with no word."""

from html import escape
from typing import Any

from nbgrader.server_extensions.formgrader import apihandlers, handlers

from abkit.classroom.plugin.wrapping import Stock, in_place_of
from abkit.errors import UserError

# Formgrader has no handler for a save that fails.
_SHOW_REFUSALS = """<script>
$(document).ajaxError(function (event, request) {
  var refusal = request.responseJSON && request.responseJSON.refusal;
  if (!refusal) return;
  var note = $('<p class="alert alert-danger" role="alert">').text(refusal);
  var editing = $("#edit-assignment-modal");
  if (editing.length) {
    editing.find(".alert").remove();
    editing.find(".modal-body").prepend(note);
    editing.find("button.save").text("Save");
  } else {
    createModal("refusal", "Not saved", note).on("hidden.bs.modal", () => location.reload());
  }
});
</script>"""


@in_place_of(apihandlers.AssignmentHandler, "put")
def _save_assignment(handler: Any, stock: Stock, assignment_id: str) -> None:
    try:
        stock(assignment_id)
    except UserError as error:
        handler.set_status(400)
        handler.write({"refusal": str(error)})


@in_place_of(handlers.ManageAssignmentsHandler, "render")
def _assignments_page(handler: Any, stock: Stock, name: str, **values: Any) -> str:
    return stock(name, **values).replace("</body>", f"{_SHOW_REFUSALS}</body>")


@in_place_of(handlers.SubmissionHandler, "render")
def _not_graded_page(handler: Any, stock: Stock, name: str, **values: Any) -> str:
    """nbgrader's own page for a missing graded notebook cannot be rendered, and gives a 500."""
    if name != "formgrade_404.tpl":
        return stock(name, **values)
    return (
        "<!DOCTYPE html><html lang=en><title>Not graded</title><h1>Not graded</h1>"
        "<p>This work has changed since it was graded, or it cannot be graded. Run"
        f" <code>abkit grade {escape(values['resources']['assignment_id'])}</code>, which says"
        ' why if it cannot. Your marks and comments are kept.</p><p><a href="next">Next'
        " submission</a></p>"
    )


@in_place_of(handlers.SubmissionNavigationHandler, "_get_submission_ids")
def _neighbours(handler: Any, stock: Stock, *notebook: str) -> list[str]:
    """Next and Prev start from the open page, even if newer work has come since it was opened."""
    return sorted({*stock(*notebook), handler.path_kwargs["submission_id"]})
