package browse

import (
	"strings"

	"charm.land/lipgloss/v2"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
	"github.com/tfsurgeon/tfsurgeon/statefile"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

// signs are the characters at the end of a row.
type signs uint8

const (
	hasError signs = 1 << iota
	hasWarning
	isTainted
	isDeposed
	isAdded
	isMoved
	isChanged
	lostSome
)

var legend = []struct {
	sign          signs
	text, meaning string
	style         lipgloss.Style
}{
	{hasError, "✗", "the doctor found an error", ui.Red},
	{hasWarning, "!", "the doctor has a warning", ui.Yellow},
	{isTainted, "T", "tainted: the next apply replaces it", ui.Magenta},
	{isDeposed, "†", "deposed: the next apply destroys it", ui.Magenta},
	{isAdded, "+", "staged: added", ui.Green},
	{isMoved, "→", "staged: moved here", ui.Cyan},
	{isChanged, "~", "staged: changed", ui.Yellow},
	{lostSome, "-", "staged: something in it is forgotten", ui.Red},
}

func (s signs) String() (text string) {
	for _, entry := range legend {
		if s&entry.sign != 0 {
			text += entry.style.Render(entry.text)
		}
	}
	return text
}

var changeSigns = map[diff.Kind]signs{diff.Added: isAdded, diff.Moved: isMoved, diff.Changed: isChanged, diff.Removed: lostSome}

func (n *node) sign(s signs) {
	n.own |= s
	for at := n.parent; at != nil; at = at.parent {
		at.within |= s
	}
}

// notes are what the signs stand for.
type notes struct {
	changes          map[*node]*diff.ObjectChange
	findings         map[*node][]*doctor.Finding
	errors, warnings int
}

// annotate sets every node's signs. The findings are of the state before the changes.
func (t *tree) annotate(changes *diff.Result, findings []doctor.Finding) notes {
	t.root.walk(func(n *node) bool {
		n.own = 0
		n.within = 0
		if n.kind == objectNode && n.object.Tainted() {
			n.sign(isTainted)
		}
		if n.deposed {
			n.sign(isDeposed)
		}
		return true
	})
	found := notes{changes: map[*node]*diff.ObjectChange{}, findings: map[*node][]*doctor.Finding{}}
	moved := map[statefile.Ref]statefile.Ref{}
	for i, change := range changes.Objects {
		n := t.nearest(place{ref: change.Ref()})
		n.sign(changeSigns[change.Kind])
		if change.After != nil {
			found.changes[n] = &changes.Objects[i]
		}
		if change.Kind == diff.Moved {
			moved[statefile.Ref{Addr: change.Before.Addr().Resource()}] = statefile.Ref{Addr: change.After.Addr().Resource()}
			moved[change.Before.Ref()] = change.After.Ref()
		}
	}
	for _, change := range changes.Outputs {
		t.nearest(place{kind: outputNode, output: change.Name}).sign(changeSigns[change.Kind])
	}
	for i, finding := range findings {
		sign := hasError
		switch finding.Severity {
		case doctor.Error:
			found.errors++
		case doctor.Warning:
			sign = hasWarning
			found.warnings++
		default:
			continue
		}
		p := parsePlace(finding.Address)
		// A resource keeps its own findings while some of its instances stay.
		if to, ok := moved[p.ref]; ok && (t.find(p) == nil || t.find(p).kind == objectNode) {
			p.ref = to
		}
		if n := t.find(p); n != nil {
			n.sign(sign)
			found.findings[n] = append(found.findings[n], &findings[i])
		}
	}
	return found
}

// parsePlace reads a finding's address. One that is no address leads to the root.
func parsePlace(text string) place {
	if name, ok := strings.CutPrefix(text, OutputPrefix); ok {
		return place{kind: outputNode, output: name}
	}
	const deposedPrefix = " (deposed object "
	var p place
	if i := strings.LastIndex(text, deposedPrefix); i >= 0 && strings.HasSuffix(text, ")") {
		p.ref.Deposed = text[i+len(deposedPrefix) : len(text)-1]
		text = text[:i]
	}
	addr, err := statefile.ParseAddr(text)
	if err != nil {
		return place{kind: moduleNode}
	}
	p.ref.Addr = addr
	if addr.IsModule() {
		p.kind = moduleNode
	}
	return p
}
