package operate

import "github.com/tfsurgeon/tfsurgeon/tui/internal/ui"

// Actions are the keys that stage edits, take them back, and lead to their review.
func Actions(host *ui.Host) []ui.Action { return nil }
