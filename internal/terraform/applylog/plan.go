package applylog

import (
	"strconv"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

var (
	plannedCreate = lazy.Regexp(`(?:^|\s)# (\S.*?) (will be created|(?:is tainted, so )?(?:it )?must be replaced|will be replaced\b.*)$`)
	planSummary   = lazy.Regexp(`(?:^|\s)Plan: (?:\d+ to import, )?(\d+) to add,(?: (\d+) to change)?`)
	plannedUpdate = lazy.Regexp(`(?:^|\s)# (\S.*?) will be updated in-place$`)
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
	update := plannedUpdate().FindStringSubmatchIndex(line)
	if update != nil && !fromProvisioner(line[:update[0]+1]) {
		p.planUpdate(line[update[2]:update[3]])
		return true
	}
	summary := planSummary().FindStringSubmatchIndex(line)
	if summary != nil && !fromProvisioner(line[:summary[0]+1]) {
		adds, _ := strconv.Atoi(line[summary[2]:summary[3]]) // One that is too large becomes the largest.
		updates := -1                                        // The line may have been cut short.
		if summary[4] >= 0 {
			updates, _ = strconv.Atoi(line[summary[4]:summary[5]])
		}
		p.endPlan(adds, updates)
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

func (p *parser) planUpdate(address string) {
	addr, ok := managed(address)
	if ok {
		p.plannedUpdates++
		p.log.Updates[addr] = Planned
	}
}

// endPlan goes by the plan's own counts, since a log can lose lines anywhere.
func (p *parser) endPlan(adds, updates int) {
	p.log.EveryUpdate = p.plannedUpdates == updates
	p.plannedUpdates = 0
	p.log.WholePlan = len(p.planning) == adds
	p.lastPlan = p.planning
	p.planning = map[statefile.Addr]Intent{}
}
