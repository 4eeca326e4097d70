package migrate

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tfsurgeon/tfsurgeon/internal/inventory"
	"github.com/tfsurgeon/tfsurgeon/internal/op"
	"github.com/tfsurgeon/tfsurgeon/internal/textenc"
)

// Limits on a list.
const (
	maxListSize  = 16 << 20
	maxRows      = 10_000
	mostProblems = 20
)

// separators are in the order of trial: a URL may hold a comma, and a path a space.
const separators = "\t;|, "

// columns are the positions of a list's fields. The workspaces' are -1 if absent.
type columns struct {
	separator                                   rune
	width                                       int
	source, destination, workspace, toWorkspace int
}

// ReadList reads a source and a destination from each line, as people save them. Its errors never quote
// a line, which may hold credentials.
func ReadList(name string, data []byte) ([]Request, error) {
	text, _, err := textenc.MaxState.Decode(data)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", name, err)
	case len(text) > maxListSize:
		return nil, fmt.Errorf("%s is larger than %d MiB; split it", name, maxListSize>>20)
	case bytes.IndexByte(text, 0) >= 0 || !utf8.Valid(text):
		return nil, fmt.Errorf("%s is not UTF-8 text; save it as CSV in UTF-8", name)
	}
	var requests []Request
	var problems []error
	var header *columns
	preamble := true // so far, every line could be a title
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), "\n") {
		origin := fmt.Sprintf("%s:%d", name, i+1)
		if strings.Trim(line, separators+"-:=+") == "" || strings.HasPrefix(strings.TrimSpace(line), "#") {
			continue
		}
		if found := findHeader(line); found != nil && preamble {
			header, preamble, requests = found, false, nil
			continue
		} else if found != nil && header != nil && *found == *header {
			continue
		}
		preamble = preamble && !looksLikeLocation(line)
		request, err := readRow(line, header)
		switch request.Origin = origin; {
		case preamble && (err != nil || !strings.ContainsAny(line, "\t;|,>")): // a title
		case err != nil:
			problems = append(problems, fmt.Errorf("%s: %w", origin, err))
		default:
			requests = append(requests, request)
		}
		if len(requests) > maxRows {
			return nil, fmt.Errorf("%s has more than %d rows; split it", name, maxRows)
		} else if len(problems) == mostProblems {
			break
		}
	}
	if len(requests)+len(problems) == 0 {
		return nil, fmt.Errorf("%s holds no migrations; write one a line, as SOURCE,DESTINATION, and a directory as ./NAME", name)
	}
	if len(problems) > 0 {
		return nil, errors.Join(problems...)
	}
	return requests, nil
}

func looksLikeLocation(text string) bool {
	return strings.ContainsAny(text, `/\`) || strings.Contains(text, ".tfstate") || strings.Contains(text, ".json") || strings.Contains(text, localPrefix)
}

func findHeader(line string) *columns {
	for _, separator := range separators {
		cells, _ := inventory.Cells(line, separator) // A title may hold anything.
		c := columns{separator, len(cells), -1, -1, -1, -1}
		for i, cell := range slices.Backward(cells) {
			workspace := strings.Contains(strings.ToLower(cell), "workspace")
			switch {
			case looksLikeLocation(cell):
			case workspace && op.NamesDestination(cell):
				c.toWorkspace = i
			case workspace:
				c.workspace = i
			case op.NamesSource(cell):
				c.source = i
			case op.NamesDestination(cell):
				c.destination = i
			}
		}
		// "From local to S3" is a title.
		if c.source >= 0 && c.destination >= 0 && (separator != ' ' || len(cells) == 2) {
			return &c
		}
	}
	return nil
}

func readRow(line string, header *columns) (Request, error) {
	if header == nil || header.separator == ' ' {
		pair, err := readPair(line)
		if header != nil && header.destination < header.source {
			pair.Source, pair.Destination = pair.Destination, pair.Source
		}
		return pair, err
	}
	cells, err := inventory.Cells(line, header.separator)
	if err != nil {
		return Request{}, errors.New(`a quoted cell does not end on its line; write a quote inside one as ""`)
	}
	if len(cells) > header.width && strings.Join(cells[header.width:], "") != "" {
		return Request{}, fmt.Errorf("the header has %d columns and this row has %d; put double quotes around a cell that holds %q", header.width, len(cells), header.separator)
	}
	cell := func(i int) string {
		if i < 0 || i >= len(cells) {
			return ""
		}
		return cells[i]
	}
	r := Request{Source: cell(header.source), Destination: cell(header.destination), Workspace: cell(header.workspace), ToWorkspace: cell(header.toWorkspace)}
	if r.Source == "" || r.Destination == "" {
		return r, errors.New("a row needs both a source and a destination")
	}
	return r, nil
}

// readPair splits a line at the first separator that it holds, or at an arrow.
func readPair(line string) (Request, error) {
	line = strings.NewReplacer(" -> ", "\t", " => ", "\t").Replace(strings.TrimSpace(line))
	for _, separator := range separators {
		cells, err := inventory.Cells(line, separator)
		if err != nil || len(cells) < 2 {
			continue
		}
		// In `a.tfstate s3://b/k?ids=1,2` the comma is the URL's own.
		if before, _, isURL := strings.Cut(cells[0], "://"); separator != ' ' && isURL && strings.Contains(before, " ") {
			continue
		}
		if cells = slices.DeleteFunc(cells, func(cell string) bool { return cell == "" }); len(cells) == 2 {
			return Request{Source: cells[0], Destination: cells[1]}, nil
		}
		break
	}
	return Request{}, errors.New("a row is a source and a destination; put double quotes around one that holds a separator, or add a header that names those two columns")
}
