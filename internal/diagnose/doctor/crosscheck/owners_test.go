package crosscheck

import (
	"strings"
	"testing"
)

func TestOneObjectUnderTwoSpellings(t *testing.T) {
	const (
		vm      = `{"id":"/subscriptions/1/resourceGroups/RG/providers/Microsoft.Compute/virtualMachines/v","resource_group_name":"RG"}`
		site    = `{"id":"/subscriptions/1/resourceGroups/g/providers/Microsoft.Web/sites/s"}`
		subnet  = `{"id":"/subscriptions/1/resourceGroups/g/providers/Microsoft.Network/virtualNetworks/n/subnets/s"}`
		www     = `{"id":"Z_www_A","zone_id":"Z","name":"www","fqdn":"www.a.test","type":"A","set_identifier":""}`
		longWWW = `{"id":"Z_www.a.test_A","zone_id":"Z","name":"www.a.test","fqdn":"www.a.test","type":"A"}`
		warning = "warning managed-elsewhere"
	)
	for _, c := range []struct{ name, firstType, first, secondType, second, want string }{
		{"two types of machine", "azurerm_virtual_machine", vm, "azurerm_linux_virtual_machine", vm, warning},
		{"two types of site", "azurerm_app_service", site, "azurerm_linux_web_app", site, warning},
		{"another case", "azurerm_virtual_machine", vm, "azurerm_virtual_machine", strings.ToLower(vm), warning},
		{"an association", "azurerm_subnet", subnet, "azurerm_subnet_route_table_association", subnet, ""},
		{"two associations", "azurerm_subnet_nat_gateway_association", subnet, "azurerm_subnet_route_table_association", subnet, ""},
		{"case outside Azure", "aws_vpc", `{"id":"a"}`, "aws_vpc", `{"id":"A"}`, ""},
		{"one attachment", "aws_iam_user_policy_attachment", `{"id":"1","user":"u","policy_arn":"p"}`, "aws_iam_user_policy_attachment", `{"id":"2","user":"u","policy_arn":"p"}`, warning},
		{"another policy", "aws_iam_role_policy_attachment", `{"id":"1","role":"r","policy_arn":"p"}`, "aws_iam_role_policy_attachment", `{"id":"2","role":"r","policy_arn":"q"}`, ""},
		{"two ID formats", "aws_s3_bucket_object", `{"id":"k","bucket":"b","key":"k","version_id":"1"}`, "aws_s3_object", `{"id":"b/k","bucket":"b","key":"k","version_id":"2"}`, warning},
		{"another bucket", "aws_s3_object", `{"id":"k","bucket":"a","key":"k"}`, "aws_s3_object", `{"id":"k","bucket":"b","key":"k"}`, ""},
		{"a short record name", "aws_route53_record", www, "aws_route53_record", longWWW, warning},
		{"another record set", "aws_route53_record", strings.Replace(www, `""`, `"blue"`, 1), "aws_route53_record", longWWW, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			setting := Setting{Others: []Other{{Name: "b", State: stateOf(t, "b", resource(c.secondType+".x", aws, c.second))}}}
			findings := setting.owners(stateOf(t, "a", resource(c.firstType+".x", aws, c.first)))
			if c.want == "" {
				wantFindings(t, findings)
				return
			}
			wantFindings(t, findings, c.want+" "+c.firstType+".x")
		})
	}
}

func TestAConstantIDNeedsBothAccounts(t *testing.T) {
	const address = "aws_iam_account_password_policy.x"
	policy := resource(address, aws, `{"id":"iam-account-password-policy"}`)
	in := func(account string) []string {
		if account == "" {
			return []string{policy}
		}
		return []string{policy, resource("data.aws_caller_identity.x", aws, `{"arn":"arn:aws:iam::`+account+`:root"}`)}
	}
	for accounts, want := range map[[2]string][]string{
		{"", ""}:   {"note same-name " + address},
		{"1", ""}:  {"note same-name " + address},
		{"1", "1"}: {"warning managed-elsewhere " + address},
		{"1", "2"}: nil,
	} {
		setting := Setting{Others: []Other{{Name: "b", State: stateOf(t, "b", in(accounts[1])...)}}}
		wantFindings(t, setting.owners(stateOf(t, "a", in(accounts[0])...)), want...)
	}
}
