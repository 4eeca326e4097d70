package statecopy

import (
	"fmt"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/base/table"
)

// The columns of a list.
const (
	sourceColumn = iota
	destinationColumn
	workspaceColumn
	toWorkspaceColumn
)

var listFormat = table.Format{
	Columns: []table.Column{
		sourceColumn:      table.Source,
		destinationColumn: table.Destination,
		workspaceColumn:   {Headings: []table.Heading{namesWorkspace}},
		toWorkspaceColumn: {Headings: []table.Heading{namesToWorkspace}},
	},
	IsValue:     looksLikeLocation,
	MaxRows:     10_000,
	Pairs:       true,
	PlainValues: true,
}

// ReadList reads a source and a destination from each row. Its errors never quote a row, which may hold credentials.
func ReadList(name string, data []byte) ([]Request, error) {
	file, err := table.Open(name, data)
	if err != nil {
		return nil, err
	}
	rows, err := file.Rows(listFormat)
	if err != nil {
		return nil, err
	}
	if err := file.Err(); err != nil {
		return nil, err
	}
	if len(rows) == 0 {
		return nil, fmt.Errorf("%s holds no migrations; write one a line, as SOURCE,DESTINATION, and a directory as ./NAME", name)
	}
	requests := make([]Request, len(rows))
	for i, row := range rows {
		requests[i] = Request{
			Source:      row.Cells[sourceColumn],
			Destination: row.Cells[destinationColumn],
			Workspace:   row.Cells[workspaceColumn],
			ToWorkspace: row.Cells[toWorkspaceColumn],
			Origin:      file.Origin(row.Line),
		}
	}
	return requests, nil
}

func namesWorkspace(words string) bool {
	return strings.Contains(words, "workspace") && !table.StartsAsDestination(words)
}

func namesToWorkspace(words string) bool {
	return strings.Contains(words, "workspace") && table.StartsAsDestination(words)
}

var (
	locationMark = lazy.Regexp(`[/\\]|\.tfstate|\.json|` + localPrefix)
	// A title's date has slashes too.
	dateWithSlashes = lazy.Regexp(`(^|\s)\d+/\d+/\d+($|\s)`)
)

func looksLikeLocation(cell string) bool {
	return locationMark().MatchString(dateWithSlashes().ReplaceAllString(cell, ""))
}
