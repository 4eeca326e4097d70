package script

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// wildcardMove is tfmigrate's xmv.
type wildcardMove struct {
	pattern, template string
	matcher           *regexp.Regexp
}

// reference is what regexp.Expand replaces.
var reference = lazy.Regexp(`\$\$|\$\{([\pL\p{Nd}_]+)\}|\$([\pL\p{Nd}_]+)`)

func newWildcardMove(pattern, template string) (wildcardMove, error) {
	literals := strings.Split(pattern, "*")
	for i, literal := range literals {
		literals[i] = regexp.QuoteMeta(literal)
	}
	matcher, err := regexp.Compile(strings.Join(literals, "(.*)"))
	if err != nil {
		return wildcardMove{}, err
	}
	for _, found := range reference().FindAllStringSubmatch(template, -1) {
		name := found[1] + found[2]
		switch n, err := strconv.Atoi(name); {
		case name == "":
		case err != nil || strconv.Itoa(n) != name:
			return wildcardMove{}, fmt.Errorf("%s names no capture, and would expand to nothing; in the file, write $${1} before a letter, digit or underscore", found[0])
		case n > matcher.NumSubexp():
			return wildcardMove{}, fmt.Errorf("%s would expand to nothing, since the last capture is $%d", found[0], matcher.NumSubexp())
		}
	}
	return wildcardMove{pattern, template, matcher}, nil
}

// expand lists the state once. The match is not anchored, and the matched part alone is what moves.
func (m wildcardMove) expand(source *statefile.Editor) (moves []literalMove, err error) {
	taken := map[statefile.Addr]bool{}
	var last statefile.Addr
	for _, object := range source.Select(statefile.Addr{}) {
		if object.Addr() == last { // a deposed object
			continue
		}
		last = object.Addr()
		line := last.String()
		at := m.matcher.FindStringSubmatchIndex(line)
		if at == nil {
			continue
		}
		matched := line[at[0]:at[1]]
		if from, err := statefile.ParseAddr(matched); err != nil || !from.Contains(last) {
			return nil, fmt.Errorf("%s matches only the part %s of %s, which names something else; use move, whose patterns match whole addresses", m.pattern, matched, line)
		}
		move, err := newLiteralMove(matched, string(m.matcher.ExpandString(nil, m.template, line, at)))
		if err != nil {
			return nil, fmt.Errorf("moving %s: %w", matched, err)
		}
		if taken[move.from] {
			return nil, fmt.Errorf("%s would move once for each object in it; use move, which takes it once", matched)
		}
		moves = append(moves, move)
		taken[move.from] = true
	}
	return moves, nil
}

func (m wildcardMove) Apply(d *op.Draft) error {
	moves, err := m.expand(d.Editor)
	if err == nil && len(moves) == 0 {
		d.Notes = append(d.Notes, fmt.Sprintf("Nothing matches %s, so xmv changed nothing.", m.pattern))
	}
	for i := 0; err == nil && i < len(moves); i++ {
		err = moves[i].Apply(d)
	}
	return err
}
