//go:build unix

package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// writeLegacyState replaces the state with one of version 3 that has the workbench's instances.
// The number of modules is fixed, so that work which is quadratic within a module shows.
func writeLegacyState(w *workbench, dir string) error {
	const modules = 10
	file, err := os.Create(filepath.Join(dir, "terraform.tfstate"))
	if err != nil {
		return err
	}
	// It streams, since a child's peak memory starts from its parent's. Flush reports a failed write.
	out := bufio.NewWriter(file)
	fmt.Fprint(out, `{"version":3,"terraform_version":"0.11.14","serial":1,"lineage":"00000000-0000-4000-8000-000000000001",`,
		`"modules":[{"path":["root"],"outputs":{},"resources":{}}`)
	for m := range modules {
		fmt.Fprintf(out, `,{"path":["root","m%d"],"outputs":{},"resources":{`, m)
		for i := range w.instances / modules {
			if i > 0 {
				fmt.Fprint(out, ",")
			}
			fmt.Fprintf(out, "\n\"aws_instance.r%05d.%d\":%s", i/5, i%5, legacyInstance(fmt.Sprintf("i-%02d%015x", m, i), i/5))
		}
		fmt.Fprint(out, "}}")
	}
	fmt.Fprintln(out, "]}")
	return errors.Join(out.Flush(), file.Sync(), file.Close())
}

// legacyInstance has a map, a set and a nested block, and depends on the group before its own.
func legacyInstance(id string, group int) []byte {
	dependencies := []string{}
	if group > 0 {
		dependencies = append(dependencies, fmt.Sprintf("aws_instance.r%05d.*", group-1))
	}
	text, _ := json.Marshal(map[string]any{ // strings always encode
		"type": "aws_instance", "provider": "provider.aws", "depends_on": dependencies,
		"primary": map[string]any{"id": id, "meta": map[string]string{"schema_version": "1"}, "attributes": map[string]string{
			"id": id, "ami": "ami-0123456789abcdef0", "instance_type": "t2.micro", "private_ip": "10.0.0.1",
			"tags.%": "2", "tags.Name": id, "tags.kubernetes.io/cluster/shop": "owned",
			"vpc_security_group_ids.#": "2", "vpc_security_group_ids.1234567890": "sg-1", "vpc_security_group_ids.987654321": "sg-2",
			"root_block_device.#": "1", "root_block_device.0.volume_size": "20", "root_block_device.0.volume_type": "gp2",
		}},
	})
	return text
}
