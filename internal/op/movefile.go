package op

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tfsurgeon/tfsurgeon/internal/textenc"
)

// A field is a spreadsheet's quoted cell, a shell's quoted word, or a bare address whose keys may hold anything.
var moveField = regexp.MustCompile(`"(?:[^"\\]|""|\\.)*"|'[^']*'|->|(?:\["(?:[^"\\]|\\.)*"\]|[^\s\p{Z},;|"'])+`)

var (
	commandWords     = []string{"terraform", "tofu", "tfsurgeon", "state", "mv", "->", "=>"}
	destinationWords = regexp.MustCompile(`(?i)^(to|new|dst|dest|destination|target|after)($|[^a-z]|addr)`)
	sourceWords      = regexp.MustCompile(`(?i)^(from|old|src|source|current|before)($|[^a-z]|addr)`)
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
	reversed, wide := false, false // what the header says
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), "\n") {
		fields, origin := moveFields(line), fmt.Sprintf("%s:%d", name, i+1)
		addresses := slices.DeleteFunc(slices.Clone(fields), func(field string) bool { return !looksLikeAddress.MatchString(field) })
		if wide && len(addresses) == 2 {
			fields = addresses
		}
		switch {
		case len(fields) == 0:
		case len(pairs)+len(all) == 0 && (len(addresses) == 0 || len(addresses) == 1 && len(fields) > 3 && !looksLikeAddress.MatchString(fields[0])):
			// Only a row that names both columns is a header.
			source, destination := slices.IndexFunc(fields, sourceWords.MatchString), slices.IndexFunc(fields, destinationWords.MatchString)
			if source >= 0 && destination >= 0 && (len(fields) == 2 || strings.ContainsAny(strings.Trim(line, ",;|\t "), ",;|\t")) {
				reversed, wide = destination < source, len(fields) > 2
			}
		case !utf8.ValidString(strings.Join(fields, "")):
			all.add(fmt.Errorf("%s: this line is not UTF-8; save the file as UTF-8", origin))
		case len(fields) != 2:
			all.add(fmt.Errorf("%s: a move is a source and a destination, so 2 fields, and this line has %d", origin, len(fields)))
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
