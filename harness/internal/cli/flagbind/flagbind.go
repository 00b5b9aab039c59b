// Package flagbind makes flags of a struct's fields, each of which can also be set as SEATRIAL_<FLAG>.
package flagbind

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"reflect"
	"strings"
	"time"

	"github.com/spf13/pflag"
)

// variableKey is the annotation of a flag that has a variable of another name.
const variableKey = "seatrial.dev/variable"

// Bind adds a flag for each field that has a flag tag. Its help, short and default tags give the rest,
// a whole tag keeps a list's arguments from being split at commas, and an env tag names another variable than the usual one.
// A list tag lets a string's flag be repeated, and joins its arguments as PATH does. A hidden tag keeps a flag out of help and completion.
func Bind[T any](flags *pflag.FlagSet, options *T) {
	for field, value := range reflect.ValueOf(options).Elem().Fields() {
		name, help := field.Tag.Get("flag"), field.Tag.Get("help")
		if name == "" {
			continue
		}
		switch target := value.Addr().Interface().(type) {
		case *string:
			if field.Tag.Get("list") != "" {
				flags.Var(pathList{target}, name, help)
			} else {
				flags.StringVarP(target, name, field.Tag.Get("short"), field.Tag.Get("default"), help)
			}
		case *[]string:
			if field.Tag.Get("whole") != "" {
				flags.StringArrayVar(target, name, nil, help)
			} else {
				flags.StringSliceVarP(target, name, field.Tag.Get("short"), nil, help)
			}
		case *bool:
			flags.BoolVar(target, name, false, help)
		case *int:
			flags.IntVar(target, name, 0, help)
		case *time.Duration:
			usual, err := time.ParseDuration(cmp.Or(field.Tag.Get("default"), "0"))
			if err != nil {
				panic(fmt.Sprintf("flagbind: field %s: %v", field.Name, err))
			}
			flags.DurationVar(target, name, usual, help)
		default:
			panic(fmt.Sprintf("flagbind: field %s has no kind of flag", field.Name))
		}
		flags.Lookup(name).Hidden = field.Tag.Get("hidden") != ""
		if variable := field.Tag.Get("env"); variable != "" {
			flags.Lookup(name).Annotations = map[string][]string{variableKey: {variable}}
		}
	}
}

type pathList struct{ joined *string }

func (p pathList) String() string { return *p.joined }

func (pathList) Type() string { return "string" }

func (p pathList) Set(path string) error {
	if *p.joined != "" && path != "" {
		path = *p.joined + string(os.PathListSeparator) + path
	}
	*p.joined = path
	return nil
}

// FromEnvironment sets each flag that the command line did not. An empty variable counts as unset, as make passes it.
func FromEnvironment(flags *pflag.FlagSet) error {
	var errs []error
	flags.VisitAll(func(flag *pflag.Flag) {
		variable := "SEATRIAL_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		if own := flag.Annotations[variableKey]; len(own) > 0 {
			variable = own[0]
		}
		if value := os.Getenv(variable); value != "" && !flag.Changed {
			if err := flags.Set(flag.Name, value); err != nil {
				errs = append(errs, fmt.Errorf("%s: %w", variable, err))
			}
		}
	})
	return errors.Join(errs...)
}
