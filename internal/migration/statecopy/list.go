package statecopy

import (
	"errors"
	"fmt"
	"os"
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
	for _, row := range rows {
		for _, column := range []int{sourceColumn, destinationColumn} {
			row.Cells[column], err = location(row.Cells[column])
			if err != nil {
				file.Problem(row.Line, err)
			}
		}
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

var (
	// A password may hold a dollar, but seldom in these forms.
	variable    = lazy.Regexp(`\$\{\w|\$\(\w|(?:^|[/\\=-])\$[A-Z_]{2,}|(?:^|[/\\])%[A-Z_]{3,}%`)
	placeholder = lazy.Regexp(`(?i)^(?:tb[acd]|todo|n/?a|none|null|skip|same|ditto|unknown|[-?"–—]+|<.*>)$`)
)

// location refuses a cell that stands for a location, which would otherwise become the name of a file.
func location(cell string) (string, error) {
	if variable().MatchString(cell) {
		return "", errors.New("a variable is not expanded in a list; write its value out")
	}
	if placeholder().MatchString(cell) || table.IsCellError(cell) {
		return "", fmt.Errorf("%s is no location; fill it in, or write ./%[1]s for a file or directory of that name", cell)
	}
	inHome, startsAtHome := strings.CutPrefix(cell, "~/")
	if !startsAtHome {
		return cell, nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", err
	}
	return home + "/" + inHome, nil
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
