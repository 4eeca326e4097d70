package e2e

import (
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

// The profile "app" is not adopted, and the role of that name is.
const namesakeAccount = `
iam, ec2 = boto3.client("iam"), boto3.client("ec2")
trust = {"Effect": "Allow", "Principal": {"Service": "ec2.amazonaws.com"}, "Action": "sts:AssumeRole"}
iam.create_role(RoleName="app", AssumeRolePolicyDocument=json.dumps({"Version": "2012-10-17", "Statement": [trust]}))
print("type,name,id\naws_iam_role,app,app\naws_iam_instance_profile,web,web")
for name in ("app", "web"):
    iam.create_instance_profile(InstanceProfileName=name)
    template = ec2.create_launch_template(LaunchTemplateName=name, LaunchTemplateData={"IamInstanceProfile": {"Name": name}})
    print(f"aws_launch_template,{name},{template['LaunchTemplate']['LaunchTemplateId']}")
`

func TestANameRefersOnlyToTheTypeThatItsArgumentNames(t *testing.T) {
	t.Parallel()
	moto := testenv.StartMoto(t)
	p := testenv.NewProject(t, "terraform", map[string]string{"main.tf": `provider "aws" {}`, "list.csv": moto.Python(t, namesakeAccount)})
	p.Env = append(p.Env, moto.Env()...)
	p.Init()
	p.MustSurgeon("adopt", "--from", "list.csv", "--yes")
	text := p.Read("adopted.tf")
	if strings.Contains(text, "aws_iam_role.app") || !strings.Contains(text, "aws_iam_instance_profile.web.name") {
		t.Errorf("want a reference to the profile, and none to the role:\n%s", text)
	}
}
