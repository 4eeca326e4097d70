package estate

import (
	"context"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/stateset"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/browse"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/match"
)

// These bound the memory of a search. What lies beyond is counted, so every state with a hit still gets a row.
const (
	mostOfOneState = 100
	mostInAll      = 10_000
)

// hit is an object or an output. It holds nothing of its state's bytes.
type hit struct {
	address string
	value   *match.Value // nil if the address matched
	spot    browse.Spot
}

// findings are the hits in one state.
type findings struct {
	first []hit
	total int
}

func (f *findings) add(address string, value *match.Value, spot browse.Spot) {
	f.total++
	if len(f.first) == mostOfOneState {
		return
	}
	if value != nil {
		spot.Path = value.Path
	}
	f.first = append(f.first, hit{address: address, value: value, spot: spot})
}

// scan searches one state, under the masking that its own tree has.
func scan(ctx context.Context, sess *session.Session, m stateset.Member, query match.Query) (findings, error) {
	var found findings
	state, err := sess.ReadMember(ctx, m)
	if err != nil {
		return found, err
	}
	values := &match.Values{Query: query, Secrets: sess.Secrets(m.Target)}
	for _, o := range state.Objects() {
		if ctx.Err() != nil {
			return found, ctx.Err()
		}
		address := o.Ref().String()
		lowered := strings.ToLower(address)
		value := values.InObject(lowered, o)
		if value != nil || query.Within(lowered) {
			found.add(address, value, browse.Spot{Object: o.Ref()})
		}
	}
	for _, output := range state.Outputs() {
		address := browse.OutputPrefix + output.Name
		lowered := strings.ToLower(address)
		value := values.InOutput(lowered, output)
		if value != nil || query.Within(lowered) {
			found.add(address, value, browse.Spot{Output: output.Name})
		}
	}
	return found, nil
}
