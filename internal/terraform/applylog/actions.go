package applylog

import (
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Action is the last invocation of one action by one object.
type Action struct {
	// Address is whole, as in module.db.action.local_command.migrate[0].
	Address string
	Status  Status
}

var (
	actionStep     = lazy.Regexp(`\bAction (started|complete|failed): (\S.*?) \(triggered by (.+?)\)(?: - .*)?$`)
	actionStatuses = map[string]Status{"started": Started, "complete": Completed, "failed": Failed}
	jsonActions    = map[string]Status{"action_start": Started, "action_complete": Completed, "action_errored": Failed}
)

// readPlainAction reports whether the line is a step of an action that an object triggered.
func (p *parser) readPlainAction(line string) bool {
	match := actionStep().FindStringSubmatchIndex(line)
	if match == nil || fromProvisioner(line[:match[0]]) {
		return false
	}
	action := Action{Address: line[match[4]:match[5]], Status: actionStatuses[line[match[2]:match[3]]]}
	p.noteAction(line[match[6]:match[7]], action)
	return true
}

func (p *parser) noteAction(triggeredBy string, action Action) {
	addr, ok := managed(triggeredBy)
	if !ok {
		return
	}
	p.sawApply = true
	others := slices.DeleteFunc(p.log.Actions[addr], func(earlier Action) bool { return earlier.Address == action.Address })
	p.log.Actions[addr] = append(others, action)
}

// dropCompletedActions keeps an action that ran before a change from passing for its run after that change.
func (p *parser) dropCompletedActions(addr statefile.Addr) {
	if len(p.log.Actions[addr]) > 0 {
		p.log.Actions[addr] = slices.DeleteFunc(p.log.Actions[addr], func(action Action) bool { return action.Status == Completed })
	}
}
