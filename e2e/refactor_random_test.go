package e2e_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"
)

// randomConfiguration has resources r0, r1 and so on, of which each may read earlier ones in several ways.
func randomConfiguration(random *rand.Rand, size int) map[string]string {
	files := map[string]string{"variables.tf": "variable \"size\" { default = 2 }\nvariable \"secret\" {\n  default   = \"s\"\n  sensitive = true\n}\n"}
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	readings := []string{"var.size", "var.secret", "path.module != \"\""}
	for i := range size {
		name := fmt.Sprint("terraform_data.r", i)
		repeat := pick("", "count = var.size", `for_each = toset(["a", "b"])`)
		dependency := ""
		if i > 0 && random.IntN(4) == 0 {
			dependency = fmt.Sprintf("depends_on = [terraform_data.r%d]", random.IntN(i))
		}
		text := fmt.Sprintf("# About r%d.\nresource \"terraform_data\" \"r%[1]d\" {\n  %s\n  triggers_replace = [%s, %s]\n  %s\n}\n", i, repeat, pick(readings...), pick(readings...), dependency)
		var reading string
		switch {
		case repeat == "":
			reading = pick(name+".id", `"x-${`+name+`.id}"`, "try("+name+".id, null)")
		case strings.HasPrefix(repeat, "count"):
			reading = pick(name+"[0].id", name+"[var.size - 1].id", `join("", `+name+"[*].id)", "length("+name+")")
		default:
			reading = pick(name+`["a"].id`, `join("", [for r in `+name+" : r.id])")
		}
		switch random.IntN(4) {
		case 0:
			text += fmt.Sprintf("locals { l%d = %s }\n", i, reading)
			reading = fmt.Sprint("local.l", i)
		case 1:
			text += fmt.Sprintf("output \"o%d\" {\n  value     = %s\n  sensitive = true\n}\n", i, reading)
		}
		readings = append(readings, reading)
		files[pick("a.tf", "b.tf")] += text + pick("", "\n")
	}
	return files
}

func TestRandomRefactorsEndCleanOrChangeNothing(t *testing.T) {
	t.Parallel()
	const size = 6
	for seed := range uint64(8) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 20))
			p := newApplied(t, []string{"terraform", "tofu"}[seed%2], randomConfiguration(random, size))
			order := random.Perm(size)
			address := func(i int) string { return fmt.Sprint("terraform_data.r", order[i]) }
			commands := [][]string{
				{address(0), "terraform_data.renamed"},
				{address(1), "module.inner"},
				{address(2), address(2), "--to", "../other"},
				{address(3), "terraform_data.again", "--to", "../other"},
			}
			for i, args := range commands {
				before := p.repository()
				result := p.Surgeon(append([]string{"mv", "--write-config", "--yes"}, args...)...)
				isCircle := strings.Contains(result.Stderr, "would read each other")
				switch {
				case result.Code != 0 && (!isCircle || !maps.Equal(before, p.repository())):
					t.Fatalf("mv %q: %s\n%s", args, result, before)
				case result.Code == 0 && i >= 2:
					p.at("../other").wantClean()
				}
				p.wantClean()
			}
		})
	}
}
