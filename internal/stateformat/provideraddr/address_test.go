package provideraddr

import "testing"

func TestEverySpellingReadsAndPrintsBack(t *testing.T) {
	for text, want := range map[string]Address{
		"aws":                                         {Name: "aws", Bare: true},
		"aws.west":                                    {Name: "aws", Alias: "west", Bare: true},
		"provider.google-beta":                        {Name: "google-beta"},
		"module.a.provider.aws.west":                  {Module: "module.a", Name: "aws", Alias: "west"},
		"module.provider.module.b.provider.aws":       {Module: "module.provider.module.b", Name: "aws"},
		"module.a.hashicorp/aws.west":                 {Module: "module.a", Namespace: "hashicorp", Name: "aws", Alias: "west", Bare: true},
		"example.com:8443/acme/aws":                   {Host: "example.com:8443", Namespace: "acme", Name: "aws", Bare: true},
		`provider["registry.terraform.io/-/aws"]`:     {Host: TerraformRegistry, Namespace: "-", Name: "aws"},
		`provider["registry.opentofu.org/-/aws"]`:     {Host: OpenTofuRegistry, Namespace: "-", Name: "aws"},
		`provider["terraform.io/builtin/terraform"]`:  {Host: "terraform.io", Namespace: "builtin", Name: "terraform"},
		`module.a.provider["a.io/b/c"].by["x.\"]/y"]`: {Module: "module.a", Host: "a.io", Namespace: "b", Name: "c", Alias: "by", Key: `["x.\"]/y"]`},
	} {
		if got, err := Parse(text); err != nil || got != want || got.String() != text {
			t.Errorf("%s: got %#v, printed as %s, %v", text, got, got, err)
		}
	}
	for _, text := range []string{"", "a/b/c/d", "aws.a.b", `aws["k"]`, `provider["a/b"`, "a b", "/aws", "aws\n"} {
		if got, err := Parse(text); err == nil {
			t.Errorf("%q was read as %#v", text, got)
		}
	}
}

func TestReplacement(t *testing.T) {
	const (
		aws  = `provider["registry.terraform.io/hashicorp/aws"]`
		acme = `provider["registry.terraform.io/acme/aws"]`
		tofu = `provider["registry.opentofu.org/hashicorp/aws"]`
	)
	for _, c := range []struct {
		version                int
		from, to, stored, want string
	}{
		{4, "HashiCorp/aws", "acme/aws", "module.a." + aws + ".west", "module.a." + acme + ".west"},
		{4, "acme/aws", "aws", acme, aws},
		{4, "acme/aws", "aws", aws, "no match"},
		{4, "hashicorp/aws", "acme/aws", `provider["example.com/hashicorp/aws"]`, "no match"},
		{4, "hashicorp/aws", "acme/aws", tofu + `.by["a"]`, `provider["registry.opentofu.org/acme/aws"].by["a"]`},
		{4, "hashicorp/aws", "registry.terraform.io/hashicorp/aws", tofu, aws},
		{4, "-/aws", "hashicorp/aws", "provider.aws.west", aws + ".west"},
		{4, "-/aws", "aws", `provider["registry.terraform.io/-/aws"]`, aws},
		{4, "-/aws", "acme/aws", aws, "no match"},
		{4, "aws", "aws.west", acme, acme + ".west"},
		{4, "aws", "aws.west", acme + ".east", "no match"},
		{4, "aws.west", "aws", acme + ".west", acme},
		{4, "aws.west", "aws", "module.a." + acme + ".west", "no match"},
		{4, "module.a.aws", "aws.west", "module.a.provider.aws", "provider.aws.west"},
		{4, aws, acme, aws + ".west", "no match"},
		{4, "aws.by", "aws.in[*]", tofu + `.by["a"]`, tofu + `.in["a"]`},
		{4, `aws.by["a"]`, `aws.by["b"]`, tofu + `.by["a"]`, tofu + `.by["b"]`},
		{4, `aws.by["c"]`, `aws.by["b"]`, tofu + `.by["a"]`, "no match"},
		{4, "aws.by", "aws", tofu + `.by["a"]`, tofu},
		{3, "aws", "aws.west", "provider.aws", "provider.aws.west"},
		{3, "aws", "module.a.aws", "aws", "module.a.provider.aws"},
		{3, "aws", "awscc", "provider.aws.west", "provider.awscc.west"},
		{3, "aws", "hashicorp/aws", "provider.aws", "refused"},
		{3, "aws", "aws.west", "", "aws.west"},
		{1, "aws.west", "provider.aws", "aws.west", "aws"},
	} {
		r, err := NewReplacement(c.from, c.to)
		stored, storedErr := Stored(c.stored, "aws_instance")
		if err != nil || storedErr != nil {
			t.Fatal(c, err, storedErr)
		}
		got := "no match"
		if r.Matches(stored) {
			if got, err = r.Apply(stored, c.version).Format(c.version); err != nil {
				got = "refused"
			}
		}
		if got != c.want {
			t.Errorf("%v: got %s", c, got)
		}
	}
}
