package cli

import (
	"errors"
	"fmt"
	"strings"

	"metastore/internal/store"
)

// maxFaults is how many faults of one check are printed.
const maxFaults = 100

// validation prints the outcome of each check.
type validation struct {
	*schematool
	faults int // of the running check
	failed bool
}

func (t *schematool) validate(servers string) error {
	list := strings.FieldsFunc(servers, func(r rune) bool { return r == ',' || r == ' ' })
	for _, server := range list {
		if !strings.Contains(server, "://") {
			return errors.New("-servers takes scheme://authority, with commas between several")
		}
	}
	t.say("Starting metastore validation\n")
	v := &validation{schematool: t}
	if v.check("schema version", t.schema.Check); !v.failed {
		err := t.schema.Inspect(t.ctx, v.report, func(in store.Inspection) {
			v.check("sequence number for ms_state", in.Counters)
			v.check("metastore schema tables", in.Tables)
			v.check("DFS locations", func() error { return in.Locations(list) })
			v.check("objects for missing parts", in.Objects)
		})
		if err != nil {
			return err
		}
	}
	t.say("Done with metastore validation: %s", verdict(v.failed))
	if v.failed {
		return errors.New("the validation failed")
	}
	return nil
}

func (v *validation) check(subject string, run func() error) {
	v.say("Validating %s", subject)
	v.faults = 0
	if err := run(); err != nil {
		v.report("%v", err)
	}
	if v.faults > maxFaults {
		v.warn(fmt.Sprintf("and %d more", v.faults-maxFaults))
	}
	v.say("%s\n", verdict(v.faults > 0))
}

func (v *validation) report(format string, args ...any) {
	if v.faults, v.failed = v.faults+1, true; v.faults <= maxFaults {
		v.warn(fmt.Sprintf(format, args...))
	}
}

func verdict(failed bool) string {
	if failed {
		return "[FAIL]"
	}
	return "[SUCCESS]"
}
