package strength

import (
	"context"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider/gymtimer"
	"github.com/musette/musette/internal/strength"
	"github.com/musette/musette/internal/tools"
)

type exerciseResult struct {
	ID              string               `json:"id"`
	Name            string               `json:"name"`
	MuscleGroups    []gymtimer.Muscle    `json:"muscleGroups"`
	Equipment       []gymtimer.Equipment `json:"equipment"`
	Category        string               `json:"category,omitempty"`
	MovementPattern string               `json:"movementPattern,omitempty"`
	Notes           string               `json:"notes,omitempty"`
	HasPhoto        bool                 `json:"hasPhoto"`
}

func exerciseOf(e gymtimer.Exercise) exerciseResult {
	return exerciseResult{e.ID, e.Name, orEmpty(e.Muscles), orEmpty(e.Equipment), e.Category, e.MovementPattern, e.Notes, e.HasPhoto}
}

type libraryInput struct {
	MuscleGroup string `json:"muscleGroup,omitempty" jsonschema:"Keep exercises for any of these, with commas: chest,triceps."`
	Equipment   string `json:"equipment,omitempty" jsonschema:"Keep exercises with any of these, with commas: dumbbell,bodyweight."`
	paging
}

type libraryResult struct {
	Exercises []exerciseResult `json:"exercises"`
	more
}

func (t toolset) getExerciseLibrary() tools.Tool {
	return tools.Declare(readsApp("get_exercise_library", "Get the exercise library",
		"GymTimer's exercises by name. A template can use only these.",
	), func(ctx context.Context, call tools.Call, in libraryInput) (libraryResult, error) {
		muscles, err := parseFilter("muscleGroup", in.MuscleGroup, gymtimer.ParseMuscles, gymtimer.Muscles())
		if err != nil {
			return libraryResult{}, err
		}
		equipment, err := parseFilter("equipment", in.Equipment, gymtimer.ParseEquipment, gymtimer.AllEquipment())
		if err != nil {
			return libraryResult{}, err
		}
		library, err := t.library(ctx, call)
		if err != nil {
			return libraryResult{}, err
		}
		found := slices.DeleteFunc(library.Exercises, func(e gymtimer.Exercise) bool {
			return !muscles.passes(e.Muscles...) || !equipment.passes(e.Equipment...)
		})
		return page(in.paging, tools.Budget(in.Limit), found, func(e gymtimer.Exercise) string { return e.Ref }, func(found []gymtimer.Exercise, tail more) libraryResult {
			return libraryResult{each(found, exerciseOf), tail}
		})
	})
}

// inlinePhoto is a picture in a call. A path would be one on the server, which is not the caller's.
type inlinePhoto struct {
	PhotoData string `json:"photoData,omitempty" jsonschema:"A JPEG, PNG or HEIC picture as base64 or a data: URL, up to 700 KB. Never a path or a link."`
}

// parse gives nil for none.
func (p inlinePhoto) parse() (*gymtimer.Photo, error) {
	text := strings.Join(strings.Fields(p.PhotoData), "")
	if text == "" {
		return nil, nil
	}
	if header, data, found := strings.Cut(text, ","); found && strings.HasPrefix(header, "data:") {
		text = data
	}
	content, err := base64.RawStdEncoding.DecodeString(strings.NewReplacer("-", "+", "_", "/").Replace(strings.TrimRight(text, "=")))
	if err != nil {
		return nil, fitness.FieldErrorf("photoData", "photoData must be the picture's bytes as base64. Musette reads no paths or links.")
	}
	return gymtimer.NewPhoto(content)
}

type createExerciseInput struct {
	Name         string   `json:"name" jsonschema:"A name that no exercise has yet."`
	MuscleGroups []string `json:"muscleGroups" jsonschema:"Of: chest, back, shoulders, biceps, triceps, forearms, abs, quads, hamstrings, glutes, calves, fullBody, cardio."`
	Equipment    []string `json:"equipment" jsonschema:"Of: barbell, dumbbell, kettlebell, machine, cable, bodyweight, band, bench, pullUpBar, trx, other."`
	inlinePhoto
}

func (t toolset) createExercise() tools.Tool {
	return tools.Declare(writesApp(adds, "create_exercise", "Create an exercise",
		"Add an exercise to GymTimer's library. Look there first: it may exist under another name.",
	), func(ctx context.Context, call tools.Call, in createExerciseInput) (exerciseResult, error) {
		photo, err := in.parse()
		if err != nil {
			return exerciseResult{}, err
		}
		change, err := t.service.CreateExercise(ctx, viewer(call), strength.ExerciseEdit{Name: &in.Name, Muscles: in.MuscleGroups, Equipment: in.Equipment, Photo: photo})
		return exerciseOf(change.Thing), err
	})
}

type updateExerciseInput struct {
	Exercise     string   `json:"exercise" jsonschema:"Its id, its name, or a part that fits only one."`
	Name         *string  `json:"name,omitempty"`
	MuscleGroups []string `json:"muscleGroups,omitempty" jsonschema:"Replaces the list. Values as for create_exercise."`
	Equipment    []string `json:"equipment,omitempty" jsonschema:"Replaces the list. Values as for create_exercise."`
	inlinePhoto
	RemovePhoto bool `json:"removePhoto,omitempty" jsonschema:"A new photo wins over this."`
}

func (t toolset) updateExercise() tools.Tool {
	return tools.Declare(writesApp(overwrites, "update_exercise", "Update an exercise",
		"Change an exercise's name, muscle groups, equipment or photo in GymTimer. What is left out stays.",
	), func(ctx context.Context, call tools.Call, in updateExerciseInput) (exerciseResult, error) {
		photo, err := in.parse()
		if err != nil {
			return exerciseResult{}, err
		}
		change, err := t.service.UpdateExercise(ctx, viewer(call), in.Exercise, strength.ExerciseEdit{
			Name: in.Name, Muscles: in.MuscleGroups, Equipment: in.Equipment, Photo: photo, RemovePhoto: in.RemovePhoto,
		})
		return exerciseOf(change.Thing), err
	})
}

type deleteExerciseInput struct {
	Exercise string `json:"exercise" jsonschema:"Its id or its whole name."`
}

type deletedResult struct {
	// Deleted is the name.
	Deleted string `json:"deleted"`
	ID      string `json:"id"`
	Note    string `json:"note,omitempty"`
}

func (t toolset) deleteExercise() tools.Tool {
	return tools.Declare(writesApp(overwrites, "delete_exercise", "Delete an exercise",
		"Delete an exercise from GymTimer's library, unless a template uses it. Past workouts stay.",
	), func(ctx context.Context, call tools.Call, in deleteExerciseInput) (deletedResult, error) {
		change, err := t.service.DeleteExercise(ctx, viewer(call), in.Exercise)
		return deletedResult{Deleted: change.Thing.Name, ID: change.Thing.ID}, err
	})
}
