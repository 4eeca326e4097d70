package op

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/textenc"
)

// A field is a spreadsheet's quoted cell, a shell's quoted word, or a bare address whose keys may hold anything.
var moveField = regexp.MustCompile(`"(?:[^"\\]|""|\\.)*"|'[^']*'|->|(?:\["(?:[^"\\]|\\.)*"\]|[^\s\p{Z},;|"'])+`)

var (
	commandWords     = []string{"terraform", "tofu", "tfsurgeon", "state", "mv", "->", "=>"}
	destinationWords = regexp.MustCompile(`(?i)^(to|new|dst|dest|target|after)`)
	looksLikeAddress = regexp.MustCompile(`^\.$|\*|^[\pL\d_-]+\.[\pL\d_$-]+($|[.\[{])`)
)

// ParseMoves reads one move a line: a source and a destination, apart by spaces, a tab, a comma, a semicolon
// or "->". It skips blank lines, comments, titles and a header above the moves, and a leading `terraform state mv`.
func ParseMoves(name string, data []byte) ([]Pair, error) {
	text, _, err := textenc.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	var pairs []Pair
	var all problems
	reversed := false
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), "\n") {
		fields, origin := moveFields(line), fmt.Sprintf("%s:%d", name, i+1)
		addresses := len(slices.DeleteFunc(slices.Clone(fields), func(field string) bool { return !looksLikeAddress.MatchString(field) }))
		switch {
		case len(fields) == 0:
		case addresses == 0 && len(pairs)+len(all) == 0:
			reversed = len(fields) > 1 && destinationWords.MatchString(fields[0]) && !destinationWords.MatchString(fields[len(fields)-1])
		case len(fields) != 2:
			all.add(fmt.Errorf("%s: a move is a source and a destination, and this line has %d fields", origin, len(fields)))
		case reversed:
			pairs = append(pairs, Pair{fields[1], fields[0], origin})
		default:
			pairs = append(pairs, Pair{fields[0], fields[1], origin})
		}
	}
	if len(pairs)+len(all) == 0 {
		return nil, errors.New(name + " holds no moves; write one a line, as SOURCE DESTINATION")
	}
	return pairs, all.err()
}

func moveFields(line string) (fields []string) {
	for _, field := range moveField.FindAllString(line, -1) {
		switch {
		case strings.HasPrefix(field, "#") || strings.HasPrefix(field, "//"):
			return fields
		case slices.Contains(commandWords, field):
			continue
		case field[0] == '\'':
			field = field[1 : len(field)-1]
		case field[0] == '"' && strings.Contains(field, `[\"`):
			field = strings.ReplaceAll(field[1:len(field)-1], `\"`, `"`)
		case field[0] == '"':
			field = strings.ReplaceAll(field[1:len(field)-1], `""`, `"`)
		}
		if field = strings.TrimSpace(field); field != "" {
			fields = append(fields, field)
		}
	}
	return fields
}
