package script

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/internal/object/selector"
	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/provideraddr"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// parseLiteral reads an address as Terraform does. Its error names the verb, if any, that takes patterns.
func parseLiteral(text, patternVerb string) (statefile.Addr, error) {
	addr, err := statefile.ParseAddr(text)
	switch {
	case err == nil && addr == statefile.Addr{}:
		err = errors.New("an address is empty")
	case err == nil:
	case strings.Contains(text, "*") && patternVerb != "":
		err = fmt.Errorf("%w; for a pattern, use %s", err, patternVerb)
	case strings.Contains(text, "[") && !strings.Contains(text, `"`):
		err = fmt.Errorf("%w; put an address with a string key in single quotes", err)
	}
	return addr, err
}

// missing says that addr is not in the state, with the addresses that come near.
func missing(source *statefile.Editor, addr statefile.Addr) error {
	if _, err := selector.New(source.Select(statefile.Addr{})).Find(addr.String()); err != nil {
		return err
	}
	return fmt.Errorf("%s is %w", addr, statefile.ErrNotFound)
}

// literalMove is `terraform state mv`.
type literalMove struct{ from, to statefile.Addr }

func newLiteralMove(from, to string) (m literalMove, err error) {
	if m.from, err = parseLiteral(from, "move"); err != nil {
		return m, err
	}
	m.to, err = parseLiteral(to, "move")
	if err == nil && m.from.IsModule() != m.to.IsModule() {
		err = fmt.Errorf("of %s and %s only one is a module; name both in full, or use move", m.from, m.to)
	}
	return m, err
}

// ambiguous reports a move of which Terraform would take only the keyless instance, and op.Move all.
func (m literalMove) ambiguous(source *statefile.Editor) bool {
	objects := source.Select(m.from)
	keyed := func(o *statefile.Object) bool { return strings.HasPrefix(o.Addr().String(), m.from.String()+"[") }
	return !strings.HasSuffix(m.to.String(), "]") && slices.ContainsFunc(objects, keyed) &&
		slices.ContainsFunc(objects, func(o *statefile.Object) bool { return !keyed(o) })
}

func (m literalMove) pair(source *statefile.Editor) (op.Pair, error) {
	if len(source.Select(m.from)) == 0 {
		return op.Pair{}, missing(source, m.from)
	}
	if m.ambiguous(source) {
		return op.Pair{}, fmt.Errorf("%s has instances both with and without a key, so it could mean one or all; move those with a key first, or write the action as move, which takes all", m.from)
	}
	pair := op.Pair{From: m.from.String(), To: m.to.String()}
	if strings.Contains(pair.To, "$") { // A star in one key and $1 in the other would make a pattern.
		pair.From = strings.ReplaceAll(pair.From, "*", `\u002a`)
	}
	return pair, nil
}

func (m literalMove) Apply(d *op.Draft) error {
	pair, err := m.pair(d.Editor)
	if err != nil {
		return err
	}
	return d.Apply(op.Move{Pairs: []op.Pair{pair}})
}

// Pairs returns the moves of a mv, xmv or move action, looked up in the source as it is now.
// Each group is one op.Move's Pairs, and the groups are to be applied in order.
func (a Action) Pairs(source *statefile.Editor) (groups [][]op.Pair, err error) {
	var moves []literalMove
	for _, edit := range a.Ops {
		switch edit := edit.(type) {
		case op.Move:
			return [][]op.Pair{edit.Pairs}, nil
		case literalMove:
			moves = []literalMove{edit}
		case wildcardMove:
			moves, err = edit.expand(source)
		default:
			err = fmt.Errorf("%s is not a move", a.Verb)
		}
	}
	if err != nil {
		return nil, err
	}
	for _, move := range moves {
		pair, err := move.pair(source)
		if err != nil {
			return nil, err
		}
		groups = append(groups, []op.Pair{pair})
	}
	return groups, nil
}

// literalRemove is one `terraform state rm`, which fails only if no address at all is there.
type literalRemove []statefile.Addr

func (r literalRemove) Apply(d *op.Draft) error {
	var present, notes []string
	for _, addr := range r {
		if len(d.Editor.Select(addr)) > 0 {
			present = append(present, addr.String())
		} else {
			notes = append(notes, fmt.Sprintf("%s is not in the state, so rm passed over it.", addr))
		}
	}
	if len(present) == 0 {
		return missing(d.Editor, r[0])
	}
	d.Notes = append(d.Notes, notes...)
	return d.Apply(op.Remove{Addresses: present})
}

// literalReplace is `terraform state replace-provider`, for which no match is a success.
type literalReplace struct{ from, to string }

func (r literalReplace) Apply(d *op.Draft) error {
	replacement, err := provideraddr.NewReplacement(r.from, r.to)
	if err != nil {
		return err
	}
	used := false
	d.Editor.RebindProviders(func(addr statefile.Addr, stored string) string {
		if !used {
			address, err := provideraddr.Stored(stored, addr.Type)
			used = err == nil && replacement.Matches(address)
		}
		return stored
	})
	if !used {
		d.Notes = append(d.Notes, fmt.Sprintf("Nothing uses %s, so replace-provider changed nothing.", r.from))
		return nil
	}
	return d.Apply(op.ReplaceProvider{From: r.from, To: r.to})
}
