package differential

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// workspaces have one instance and two instances more, where a block repeats.
var workspaces = []string{"default", "prod"}

type repetition int

const (
	single repetition = iota
	byCount
	byKey
)

// block is one terraform_data resource. Its role is what its object is, whatever the block is called.
type block struct {
	name, role string
	repeats    repetition
	size       int  // changing it is an update
	generation int  // changing it is a replacement
	usesPath   bool // it is replaced if the root module's location seems to change
	// uses is the role of a block whose attribute it reads, or "".
	uses, usedAttribute string
	hasOutput, hasCheck bool
	// hasReader gives it a dependant from a real provider, so that the plans pass through the proxy.
	hasReader bool
}

type config []block

func randomConfig(random *rand.Rand) config {
	var c config
	for i := range 4 + random.IntN(2) {
		role := fmt.Sprint("r", i)
		b := block{
			name: role, role: role, size: 1,
			repeats:   []repetition{single, single, byCount, byKey}[random.IntN(4)],
			usesPath:  random.IntN(5) == 0,
			hasOutput: random.IntN(2) == 0,
			hasCheck:  random.IntN(3) == 0,
			hasReader: i == 0 || random.IntN(3) == 0,
		}
		if i > 0 && random.IntN(2) == 0 {
			b.uses = c[random.IntN(i)].role
			b.usedAttribute = []string{"id", "output.role"}[random.IntN(2)]
		}
		c = append(c, b)
	}
	return c
}

// keys are the instances of a block that repeats. The order differs, so that an index means another key in each workspace.
func keys(workspace string) []string {
	if workspace == "prod" {
		return []string{"c", "a", "b"}
	}
	return []string{"a", "b"}
}

func (b block) resource() string { return "terraform_data." + b.name }

func (b block) instances(workspace string) (addresses []string) {
	if b.repeats == single {
		return []string{b.resource()}
	}
	for i, key := range keys(workspace) {
		if b.repeats == byCount {
			addresses = append(addresses, fmt.Sprintf("%s[%d]", b.resource(), i))
		} else {
			addresses = append(addresses, fmt.Sprintf("%s[%q]", b.resource(), key))
		}
	}
	return addresses
}

// first refers to the instance with the key "a".
func (b block) first() string {
	return b.resource() + []string{"", `[index(local.keys, "a")]`, `["a"]`}[b.repeats]
}

func (c config) withRole(role string) block {
	return c[slices.IndexFunc(c, func(b block) bool { return b.role == role })]
}

func (c config) isUsed(role string) bool {
	return slices.ContainsFunc(c, func(b block) bool { return b.uses == role })
}

func (c config) String() string {
	var out strings.Builder
	out.WriteString(`locals { keys = terraform.workspace == "prod" ? ["c", "a", "b"] : ["a", "b"] }` + "\n")
	for _, b := range c {
		repeat := []string{"", "count = length(local.keys)", "for_each = toset(local.keys)"}[b.repeats]
		key := []string{`"a"`, "local.keys[count.index]", "each.key"}[b.repeats]
		used, place := "null", "null"
		if b.uses != "" {
			used = c.withRole(b.uses).first() + "." + b.usedAttribute
		}
		if b.usesPath {
			place = `md5("${abspath(path.module)} ${path.cwd}")`
		}
		fmt.Fprintf(&out, "resource \"terraform_data\" %q {\n  %s\n  input = { role = %q, key = %s, size = %d, used = %s }\n  triggers_replace = [%d, %s]\n}\n",
			b.name, repeat, b.role, key, b.size, used, b.generation, place)
		if b.hasOutput {
			fmt.Fprintf(&out, "output %q { value = { id = %s.id, size = %[2]s.output.size } }\n", b.role, b.first())
		}
		if b.hasReader {
			fmt.Fprintf(&out, "resource \"null_resource\" %q {\n  triggers = { id = %s.id }\n}\n", b.role, b.first())
		}
		if b.hasCheck {
			fmt.Fprintf(&out, "check %q {\n  assert {\n    condition = %s.output.role == %[1]q\n    error_message = \"wrong\"\n  }\n}\n", b.role, b.first())
		}
	}
	return out.String()
}

// withPendingChanges is c as someone has edited it since the last apply, for reasons of their own.
func (c config) withPendingChanges(random *rand.Rand) config {
	c = slices.Clone(c)
	for range random.IntN(3) {
		b := &c[random.IntN(len(c))]
		switch random.IntN(8) {
		case 0, 1, 2:
			b.size++
		case 3:
			b.generation++
		case 4, 5:
			b.hasOutput = !b.hasOutput
		default:
			role := fmt.Sprint("new", len(c))
			c = append(c, block{name: role, role: role, size: 5, generation: 7, uses: b.role, usedAttribute: "output.role"})
		}
	}
	return c
}
