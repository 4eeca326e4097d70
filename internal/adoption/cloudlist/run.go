package cloudlist

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/inventory"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/known"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
)

// This file runs lists through `terraform query`, where a provider cannot be called.

// maxRuns bounds the queries of one listing, those that isolate a failure included.
const maxRuns = 30

// limit replaces Terraform's default of 100 results a list.
const limit = inventory.MaxRows

// list is one call of a provider's list, or one taking of a route.
type list struct {
	kind
	arguments map[string]string
	// route is nil for a list. scope is the JSON that its templates see.
	route *known.Route
	scope []byte
}

func (l list) address(i int) string { return fmt.Sprintf("list.%s.l%d", l.name, i) }

// render returns the query file, and the line on which each block starts.
func (w *walk) render(lists []list) (file []byte, starts []int) {
	line := 1
	for i, l := range lists {
		block := fmt.Appendf(nil, "list %s \"l%d\" {\nprovider = %s\ninclude_resource = true\nlimit = %d\nconfig {\n", tfconfig.Quote(l.name), i, l.provider, limit)
		arguments := w.argumentsOf(l)
		for _, name := range slices.Sorted(maps.Keys(arguments)) {
			value := tfconfig.Quote(arguments[name])
			if w.schemas[l.kind].Block.Attributes[name].AttributeType.IsCollectionType() {
				value = "[" + value + "]"
			}
			block = fmt.Appendf(block, "%s = %s\n", name, value)
		}
		block = append(block, "}\n}\n"...)
		file = append(file, block...)
		starts = append(starts, line)
		line += bytes.Count(block, []byte("\n"))
	}
	return file, starts
}

// argumentsOf adds those of Within that l takes to its own.
func (w *walk) argumentsOf(l list) map[string]string {
	arguments := map[string]string{}
	for name, value := range w.Within {
		if block := w.schemas[l.kind].Block; block != nil && block.Attributes[name] != nil {
			arguments[name] = value
		}
	}
	maps.Copy(arguments, l.arguments)
	return arguments
}

// run settles every list: with its objects, or with why it failed.
func (w *walk) run(lists []list) error {
	if len(lists) == 0 {
		return nil
	}
	w.runs++
	if w.runs > maxRuns {
		w.failAll(lists, "too many other lists failed")
		return nil
	}
	file, starts := w.render(lists)
	result, err := w.query(file)
	if err != nil {
		return err
	}
	w.answered = w.answered || len(result.Ended) > 0
	blamed, stray := blame(result.Failure, lists, starts)
	crashed := result.Failure != nil && result.Failure.Crashed
	if len(blamed) == 0 && len(result.Ended) == 0 && result.Failure != nil {
		if !w.answered {
			return result.Failure
		}
		w.failAll(lists, cmp.Or(stray, "Terraform did not run its list"))
		return nil
	}
	var again []list
	for i, l := range lists {
		ended, started := result.Ended[l.address(i)]
		switch {
		case result.Stalled && started && !ended:
			w.fail(l.kind, w.silence())
		case blamed[i] != "" && !crashed:
			w.fail(l.kind, blamed[i])
			w.keep(l, result.Found[l.address(i)])
		case ended && blamed[i] == "" && (stray == "" || crashed):
			w.keep(l, result.Found[l.address(i)])
		default: // It never ran, or may have failed unseen.
			again = append(again, l)
		}
	}
	if len(again) < len(lists) {
		return w.run(again)
	}
	if crashed {
		stray = "the provider crashed"
	}
	return w.bisect(lists, cmp.Or(stray, "Terraform did not run its list"))
}

// bisect looks for the kind behind a failure that names no list.
func (w *walk) bisect(lists []list, reason string) error {
	var bounds []int
	for i := 1; i < len(lists); i++ {
		if lists[i].kind != lists[i-1].kind {
			bounds = append(bounds, i)
		}
	}
	if len(bounds) == 0 {
		w.failAll(lists, reason)
		return nil
	}
	middle := bounds[len(bounds)/2]
	if err := w.run(lists[:middle]); err != nil {
		return err
	}
	return w.run(lists[middle:])
}

func (w *walk) failAll(lists []list, reason string) {
	for _, l := range lists {
		w.fail(l.kind, reason)
	}
}

// blame returns the error of each list that has one, and an error that names none.
func blame(failure *tfrun.Error, lists []list, starts []int) (blamed map[int]string, stray string) {
	if failure == nil {
		return nil, ""
	}
	blamed = map[int]string{}
	byAddress := map[string]int{}
	for i, l := range lists {
		byAddress[l.address(i)] = i
	}
	for _, d := range failure.Errors() {
		reason := strings.Join(strings.Fields(strings.TrimSuffix(d.Summary+": "+d.Detail, ": ")), " ")
		if i, ok := byAddress[d.Address]; ok {
			blamed[i] = reason
		} else if d.Range != nil && d.Range.Filename == tfrun.QueryFile {
			after, _ := slices.BinarySearch(starts, d.Range.Start.Line+1)
			blamed[after-1] = reason
		} else {
			stray = reason
		}
	}
	return blamed, stray
}

func (w *walk) keep(l list, found []tfrun.Listed) {
	if len(found) >= limit {
		w.fail(l.kind, fmt.Sprintf("only its first %d objects were listed", limit))
	}
	for _, f := range found {
		o := Object{Type: l.name, Provider: l.provider, Identity: respell(l.name, f.Identity), DisplayName: f.DisplayName, Values: f.Values, IsAttested: true}
		if len(l.arguments) == 0 { // A child's import ID tends to include its parent's.
			o.ID = importID(f.Identity, fieldsOf(f.Values))
		}
		w.objects[l.kind] = append(w.objects[l.kind], o)
	}
}
