"""An instructor's term: release, roster, collection, feedback, report and export."""
