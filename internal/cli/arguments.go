package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// arguments is the command line of schematool or metatool. Their flags have one dash or two, which pflag cannot parse.
type arguments struct {
	flags       *pflag.FlagSet
	unsupported []string // flags of Hive's tool
}

func (a arguments) has(name string) bool { return a.flags.Changed(name) }

func (a arguments) value(name string) string { return a.flags.Lookup(name).Value.String() }

// flagOf returns the flag that an argument names, or nil.
func (a arguments) flagOf(arg string) (found *pflag.Flag) {
	a.flags.VisitAll(func(flag *pflag.Flag) {
		if name := flagName(arg); name != "" && (name == flag.Name || name == flag.Shorthand) {
			found = flag
		}
	})
	return found
}

func flagName(arg string) string {
	rest, dashed := strings.CutPrefix(arg, "-")
	if !dashed {
		return ""
	}
	name, _, _ := strings.Cut(strings.TrimPrefix(rest, "-"), "=")
	return name
}

// parse counts the arguments that belong to no flag, but for empty ones, which scripts pass for unset variables.
// Its errors quote no argument, as any might be a password.
func (a arguments) parse(args []string) (strays int, _ error) {
	for i := 0; i < len(args); i++ {
		flag := a.flagOf(args[i])
		_, value, joined := strings.Cut(args[i], "=")
		switch {
		case args[i] == "":
			continue
		case !strings.HasPrefix(args[i], "-"):
			strays++
			continue
		case flag == nil:
			return 0, a.unknown(flagName(args[i]), i+1)
		case flag.NoOptDefVal != "" && joined:
			return 0, fmt.Errorf("-%s takes no value", flag.Name)
		case flag.NoOptDefVal != "":
			value = flag.NoOptDefVal
		case !joined && (i+1 == len(args) || a.flagOf(args[i+1]) != nil):
			return 0, fmt.Errorf("-%s needs a value", flag.Name)
		case !joined:
			i++
			value = args[i]
		}
		if a.flags.Set(flag.Name, value) != nil {
			return 0, fmt.Errorf("the value of -%s is not valid", flag.Name)
		}
	}
	return strays, nil
}

func (a arguments) unknown(name string, position int) error {
	if slices.Contains(a.unsupported, name) {
		return fmt.Errorf("-%s is not supported", name)
	}
	err := fmt.Errorf("argument %d is not a known flag", position)
	a.flags.VisitAll(func(flag *pflag.Flag) {
		if strings.EqualFold(flag.Name, name) {
			err = fmt.Errorf("argument %d must be spelled -%s", position, flag.Name)
		}
	})
	return err
}
