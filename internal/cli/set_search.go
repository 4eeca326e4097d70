package cli

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/tfsurgeon/tfsurgeon/internal/base/cmdline"
	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/object/display"
	"github.com/tfsurgeon/tfsurgeon/internal/object/selector"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/stateset"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

type objectRow struct {
	origin
	objectDocument
}

func objectRowsResult(f *factory, rows []objectRow, coverage session.Coverage) error {
	return f.result(struct {
		Objects  []objectRow      `json:"objects"`
		Coverage session.Coverage `json:"coverage"`
	}{rows, coverage})
}

type valueRow struct {
	origin
	shownValue
}

// searchSet is streamRows for the set that the flags name.
func searchSet[R any](ctx context.Context, f *factory, source rowSource[R]) (count int, err error) {
	set, err := f.FindSet(ctx)
	if err != nil {
		return 0, err
	}
	return streamRows(ctx, f, set, source)
}

func listSet(ctx context.Context, f *factory, patterns []string, filter selector.Filter) error {
	var matched sync.Map
	_, err := searchSet(ctx, f, rowSource[objectRow]{
		result: objectRowsResult, done: "Searched",
		columns: []string{"address", "deposed", "module", "mode", "type", "name", "provider", "id", "status"},
		cells: func(o objectRow) []string {
			return []string{o.Address, o.Deposed, string(o.Module), string(o.Mode), o.Type, o.Name, o.Provider, o.ID, o.Status}
		},
		find: func(ctx context.Context, sess *session.Session, m stateset.Member, text io.Writer) (rows []objectRow, err error) {
			state, err := sess.ReadMember(ctx, m)
			if err != nil {
				return nil, err
			}
			objects := filter.Apply(selectAny(state.Objects(), patterns, &matched))
			if text != nil {
				return nil, printAddresses(text, termtext.Line(m.Name())+"\t", objects)
			}
			policy := sess.Secrets(m.Target)
			for _, o := range objects {
				rows = append(rows, objectRow{originOf(m), newObjectDocument(o, policy.For(o))})
			}
			return rows, nil
		},
	})
	for _, pattern := range patterns {
		if _, found := matched.Load(pattern); !found {
			return f.orInNoState(err, pattern)
		}
	}
	return err
}

// selectAny keeps the objects that any pattern selects, or all if there is none. It notes the patterns that did.
func selectAny(objects []*statefile.Object, patterns []string, matched *sync.Map) []*statefile.Object {
	if len(patterns) == 0 {
		return objects
	}
	index := selector.New(objects)
	var matching []string
	for _, pattern := range patterns {
		if len(index.Matches(pattern)) > 0 {
			matching = append(matching, pattern)
			matched.Store(pattern, true)
		}
	}
	selected, _ := index.FindAll(matching) // Each selects something.
	return selected
}

// orInNoState says that nothing matches only if all of the set has been searched.
func (f *factory) orInNoState(err error, wanted string) error {
	if err != nil || f.Shard.Count > 0 || f.out.gone {
		return err
	}
	return fmt.Errorf("no state of the set has %s", wanted)
}

func showSet(ctx context.Context, f *factory, arg string, opts showOptions) (err error) {
	wanted := arg
	var count int
	switch {
	case opts.path != nil:
		wanted += " with a value at " + opts.path.String()
		fallthrough
	case strings.HasPrefix(arg, outputPrefix):
		count, err = searchSet(ctx, f, valuesOfSet(arg, opts.path))
	case f.flags.csv:
		return cmdline.Errorf("--csv has one value in a row, so it needs a PATH; --jsonl prints whole objects")
	default:
		count, err = searchSet(ctx, f, objectsOfSet(arg, f.style()))
	}
	if count == 0 {
		return f.orInNoState(err, wanted)
	}
	return err
}

func objectsOfSet(arg string, style termtext.Style) rowSource[objectRow] {
	return rowSource[objectRow]{
		result: objectRowsResult, done: "Searched",
		find: func(ctx context.Context, sess *session.Session, m stateset.Member, text io.Writer) (rows []objectRow, err error) {
			state, err := sess.ReadMember(ctx, m)
			if err != nil {
				return nil, err
			}
			policy := sess.Secrets(m.Target)
			for _, match := range selector.New(state.Objects()).Matches(arg) {
				masker := policy.For(match.Object)
				if text == nil {
					rows = append(rows, objectRow{originOf(m), newShownDocument(match.Object, masker)})
					continue
				}
				rows = append(rows, objectRow{})
				fmt.Fprintf(text, "# In %s\n%s\n", termtext.Line(m.Name()), display.Object(style, match.Object, masker))
			}
			return rows, nil
		},
	}
}

func valuesOfSet(arg string, path statefile.Path) rowSource[valueRow] {
	return rowSource[valueRow]{
		result: func(f *factory, rows []valueRow, coverage session.Coverage) error {
			return f.result(struct {
				Values   []valueRow       `json:"values"`
				Coverage session.Coverage `json:"coverage"`
			}{rows, coverage})
		},
		done:    "Searched",
		columns: []string{"address", "deposed", "path", "value"},
		cells: func(v valueRow) []string {
			return []string{v.Address, v.Deposed, v.Path, cellOf(jsonspan.Value(v.Value))}
		},
		find: func(ctx context.Context, sess *session.Session, m stateset.Member, text io.Writer) (rows []valueRow, err error) {
			state, err := sess.ReadMember(ctx, m)
			if err != nil {
				return nil, err
			}
			var values []shownValue
			if strings.HasPrefix(arg, outputPrefix) {
				values, _ = outputValues(state, sess.Secrets(m.Target), arg, path)
			} else {
				values = attributeValues(selectAny(state.Objects(), []string{arg}, new(sync.Map)), sess.Secrets(m.Target), path)
			}
			for _, v := range values {
				rows = append(rows, valueRow{originOf(m), v})
				if text != nil {
					fmt.Fprintf(text, "%s\t%s = %s\n", termtext.Line(m.Name()), termtext.Line(v.label), display.Value(v.Value))
				}
			}
			return rows, nil
		},
	}
}

// cellOf is a scalar's own text, and compact JSON for a collection.
func cellOf(value jsonspan.Value) string {
	if value.Kind() < jsonspan.Array {
		return value.Scalar()
	}
	return string(jsonspan.Style{}.Format(value))
}
