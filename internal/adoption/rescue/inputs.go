package rescue

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/planmatch"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/applylog"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// knownInputs tells which variables and data sources are known to be as the apply had them.
type knownInputs struct {
	// given are the variables that the user set on the command line, and so vouched for.
	given map[string]bool
	// stored holds the data sources as an earlier run read them, and refreshed as they read now. The second may be nil.
	stored, refreshed *statefile.State
}

func newKnownInputs(root tfrun.Root, stored *statefile.State, plan *tfplan.Plan) *knownInputs {
	known := &knownInputs{given: map[string]bool{}, stored: stored}
	known.refreshed, _ = statefile.Parse(plan.Refreshed) // An encrypted plan gives none, and then no data source is known.
	for _, assignment := range root.Vars {
		name, _, _ := strings.Cut(assignment, "=")
		known.given[name] = true
	}
	for _, name := range root.VarFiles {
		path := tffile.Within(root.Dir, name)
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() {
			continue // The plan has emptied a pipe.
		}
		src, _ := tffile.Read(path) // The plan has read it.
		file, _ := tffile.Parse(name, src)
		attributes, _ := file.Body.JustAttributes()
		for variable := range attributes {
			known.given[variable] = true
		}
	}
	return known
}

func (k *knownInputs) has(input tfconfig.Input) bool {
	if input.Variable != "" {
		return k.given[input.Variable]
	}
	if k.refreshed == nil {
		return false
	}
	then := readings(k.stored, input.Data)
	now := readings(k.refreshed, input.Data)
	return len(now) > 0 && maps.EqualFunc(then, now, bytes.Equal)
}

// readings returns the values of each instance of a data source, without white space.
func readings(state *statefile.State, block statefile.Addr) map[statefile.Addr][]byte {
	values := map[statefile.Addr][]byte{}
	for _, o := range state.Objects() {
		if o.Addr().Config() == block {
			var compact bytes.Buffer
			_ = json.Compact(&compact, o.Attributes()) // The state was valid JSON.
			values[o.Addr()] = compact.Bytes()
		}
	}
	return values
}

// unknownInputsOf returns the inputs of an argument that may have been others in the apply.
func (q *inquiry) unknownInputsOf(addr statefile.Addr, argument string) []tfconfig.Input {
	return slices.DeleteFunc(q.block(addr).Inputs(argument), func(input tfconfig.Input) bool {
		return q.inputs.has(input) || q.checked(input.String())
	})
}

// unknownInputs finds the inputs under which the apply could have made objects that this plan knows nothing of.
func (q *inquiry) unknownInputs() (doubts []Doubt) {
	decides := q.inputsBehindInstances()
	for _, address := range slices.Sorted(maps.Keys(q.recovery.Claims.Assumed)) {
		for _, input := range q.recovery.Claims.Assumed[address] {
			if !slices.Contains(decides[input], address) {
				decides[input] = append(decides[input], address)
			}
		}
	}
	for input, addresses := range decides {
		objects := "it decides which objects are made for " + termtext.Some(addresses, 3)
		doubt := Doubt{UnknownInput, input.String(), objects + ", and nothing shows which value this variable had in the apply",
			"Give the apply's value with --var or --var-file, or its output from the plan on with --log."}
		if input.Variable == "" {
			doubt.Reason = objects + ", and this data source may have read otherwise in the apply"
			doubt.Check = "Check that what it reads has not changed since, or give the apply's output from the plan on with --log."
		}
		doubts = append(doubts, doubt)
	}
	for _, name := range q.plan.Mocked {
		doubts = append(doubts, Doubt{UnknownInput, "dependency." + name, "the plan used its mock outputs, where the apply had real ones",
			"Check why that unit has no outputs now."})
	}
	slices.SortFunc(doubts, func(a, b Doubt) int { return strings.Compare(a.Subject, b.Subject) })
	return doubts
}

// inputsBehindInstances returns, for each unknown input, the blocks whose number of objects it decides.
func (q *inquiry) inputsBehindInstances() map[tfconfig.Input][]string {
	decides := map[tfconfig.Input][]string{}
	logHasPlan := q.Log != nil && q.Log.WholePlan
	if q.recordedAll() || logHasPlan {
		return decides
	}
	for _, addr := range slices.SortedFunc(maps.Keys(q.blocks), statefile.Addr.Compare) {
		block := q.blocks[addr]
		if leavesNoTrace(block) {
			continue
		}
		inputs := block.InstanceInputs()
		if block.CreateBeforeDestroy {
			// Another value makes a successor while the recorded object still looks sound.
			inputs = append(inputs, block.AllInputs()...)
		}
		for _, input := range inputs {
			if !q.inputs.has(input) && !slices.Contains(decides[input], addr.String()) {
				decides[input] = append(decides[input], addr.String())
			}
		}
	}
	return decides
}

// leavesNoTrace reports a block whose objects, if never recorded, have left nothing behind.
func leavesNoTrace(block *tfconfig.ResourceBlock) bool {
	return existsOnlyInState("/"+block.Source) && !block.CreateProvisioner && len(block.Triggers) == 0
}

// unplanned finds what the log shows the apply working on, at an address for which this plan has no such work.
func (q *inquiry) unplanned() (doubts []Doubt) {
	const check = "Check that the code, the variables and the workspace are the apply's."
	handled := map[string]bool{}
	for _, stray := range q.recovery.Unplanned {
		handled[stray.Address] = true
		doubts = append(doubts, Doubt{NotPlanned, stray.Address, "the log says that it was created as " + stray.ID + ", and neither the state nor the plan has this address", check})
	}
	if q.Log == nil {
		return doubts
	}
	for _, c := range q.recovery.Creates {
		handled[c.Address] = true
	}
	for _, addr := range q.Log.Addresses() {
		last, attempted := q.Log.Latest(addr)
		block := q.block(addr)
		// A completed creation with an ID has been looked for by that ID.
		settled := last.Stored || last.Destroyed || unrecorded(last)
		if handled[addr.String()] || settled || leavesNoTrace(block) {
			continue
		}
		what := "the log shows that the apply meant to create it"
		if attempted {
			what = "the log shows that the apply began to create it"
		}
		recorded := q.state.Object(statefile.Ref{Addr: addr}) != nil
		succeeds := block.CreateBeforeDestroy && q.Log.Planned[addr] == applylog.Replace && last.Status != applylog.Completed
		switch {
		case !recorded:
			doubts = append(doubts, Doubt{NotPlanned, addr.String(), what + ", and neither the state nor the plan has this address", check})
		case succeeds && !q.recordedAll():
			doubts = append(doubts, Doubt{NotPlanned, addr.String(), what + " again before destroying the old object, and the plan does not replace it", check})
		}
	}
	return doubts
}

// unknownAccounts doubts an empty search through a provider that finds nothing else either.
func (q *inquiry) unknownAccounts() (doubts []Doubt) {
	providerOf := func(address string) string {
		addr, _ := statefile.ParseAddr(address) // Terraform printed it.
		block := q.plan.Block(addr)
		if block == nil {
			return ""
		}
		return block.ProviderConfigKey
	}
	answering := map[string]bool{}
	for _, change := range q.plan.JSON.ResourceChanges {
		if change.Mode == "managed" && change.Change != nil && change.Change.Before != nil {
			answering[providerOf(change.Address)] = true
		}
	}
	notFound := map[string][]string{}
	for _, r := range q.recovery.Claims.Remaining {
		provider := providerOf(r.Address)
		if r.Unmade && r.Cause != planmatch.Waiting && !answering[provider] {
			notFound[provider] = append(notFound[provider], r.Address)
		}
	}
	for _, provider := range slices.Sorted(maps.Keys(notFound)) {
		doubts = append(doubts, Doubt{UnknownAccount, "provider." + provider,
			"it did not find " + termtext.Some(notFound[provider], 3) + ", nor any other object of this state, so it may be looking in the wrong place",
			"Check that the credentials and the region are the apply's."})
	}
	return doubts
}
