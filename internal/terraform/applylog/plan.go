package applylog

import (
	"strconv"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

var (
	plannedCreate = lazy.Regexp(`(?:^|\s)# (\S.*?) (will be created|(?:is tainted, so )?(?:it )?must be replaced|will be replaced\b.*)$`)
	planSummary   = lazy.Regexp(`(?:^|\s)Plan: (?:\d+ to import, )?(\d+) to add,`)
)

// Intent is what a plan meant to do at an address.
type Intent string

// The intents that make an object.
const (
	Create  Intent = "create"
	Replace Intent = "replace"
)

// readPlainPlan reports whether the line is one of a plan's headings, or its summary.
func (p *parser) readPlainPlan(line string) bool {
	heading := plannedCreate().FindStringSubmatchIndex(line)
	if heading != nil && !fromProvisioner(line[:heading[0]+1]) {
		intent := Replace
		if line[heading[4]:heading[5]] == "will be created" {
			intent = Create
		}
		p.planCreation(line[heading[2]:heading[3]], intent)
		return true
	}
	summary := planSummary().FindStringSubmatchIndex(line)
	if summary != nil && !fromProvisioner(line[:summary[0]+1]) {
		adds, _ := strconv.Atoi(line[summary[2]:summary[3]]) // One that is too large becomes the largest.
		p.endPlan(adds)
		return true
	}
	return false
}

func (p *parser) planCreation(address string, intent Intent) {
	addr, ok := managed(address)
	if ok {
		p.planning[addr] = intent
		p.log.Planned[addr] = intent
	}
}

// endPlan goes by the plan's own count, since a log can lose lines anywhere.
func (p *parser) endPlan(adds int) {
	p.log.WholePlan = len(p.planning) == adds
	p.lastPlan = p.planning
	p.planning = map[statefile.Addr]Intent{}
}
