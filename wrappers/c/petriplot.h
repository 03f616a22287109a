// The C interface of petriplot. Generated from src/ffi by cbindgen; do not edit.
//
// A function that can fail returns a status, and petriplot_error() then tells why. Results come
// back through the last parameters, and mean nothing after a failure.
//
// The library keeps no pointer that it is given. What it gives back belongs to the story, and
// lasts until the next function that gives a text, a list or tokens is called with that story.
// An effect lasts until the next one is taken.
//
// A null pointer is an error, not a crash. Any other must be valid, and a handle not yet freed.

#ifndef PETRIPLOT_H
#define PETRIPLOT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// What an effect is. A later release may add values, so pass over those that you do not know.
typedef enum {
  // The action or trigger named in `text` fired. What it says and does comes next.
  PETRIPLOT_EFFECT_KIND_FIRED = 0,
  // `text` is for the reader. A blank line parts its paragraphs.
  PETRIPLOT_EFFECT_KIND_SAY = 1,
  // The game is to perform the effect named in `text`, with the arguments in `details`.
  PETRIPLOT_EFFECT_KIND_DO = 2,
  // The story waits for `petriplot_answer` with one of the actions in `details`.
  PETRIPLOT_EFFECT_KIND_ASK = 3,
  // No action was ready for the event named in `text`, with the arguments in `details`.
  PETRIPLOT_EFFECT_KIND_MISSED = 4,
  // The story is over, with the ending named in `text`. What that says comes next.
  PETRIPLOT_EFFECT_KIND_END = 5,
  // The director made the move named in `text`. `details` has one argument, "why".
  PETRIPLOT_EFFECT_KIND_MOVE = 6,
} PetriplotEffectKind;

// What a call returns. A later release may add values.
typedef enum {
  // Done.
  PETRIPLOT_STATUS_OK = 0,
  // A null pointer, text that is not UTF-8, or a number that makes no sense.
  PETRIPLOT_STATUS_BAD_CALL = 1,
  // The plot cannot be read, or has errors.
  PETRIPLOT_STATUS_BAD_PLOT = 2,
  // The plot or its world has no such name, argument or value. The story is unchanged.
  PETRIPLOT_STATUS_UNKNOWN = 3,
  // The call is sound, but cannot be made now. The story is unchanged.
  PETRIPLOT_STATUS_REFUSED = 4,
  // The event is not one of the legal ones. The story is unchanged.
  PETRIPLOT_STATUS_ILLEGAL = 5,
  // Too many effects are waiting. Take them, and advance again; no time is lost.
  PETRIPLOT_STATUS_BACKLOG = 6,
  // A fault in the plot has stopped the story for good.
  PETRIPLOT_STATUS_STOPPED = 7,
  // The save is cut short, is damaged, or comes from a newer release.
  PETRIPLOT_STATUS_BAD_SAVE = 8,
  // The plot has changed in ways that the save does not fit.
  PETRIPLOT_STATUS_MISFIT = 9,
  // A bug in petriplot. The story can only be freed.
  PETRIPLOT_STATUS_INTERNAL = 10,
  // The translation cannot be read, or has errors. The story is unchanged.
  PETRIPLOT_STATUS_BAD_TRANSLATION = 11,
} PetriplotStatus;

// A loaded plot. It never changes, so any number of threads can share it.
typedef struct PetriplotPlot PetriplotPlot;

// One play of a plot. One thread at a time may use it.
typedef struct PetriplotStory PetriplotStory;

// UTF-8 that ends with a zero byte.
typedef const char *PetriplotText;

// Texts, with NULL after the last. Arguments and settings are a name, its value, the next name,
// and so on; in place of none of those, NULL will do.
typedef const PetriplotText *PetriplotList;

// Something that a story tells its game. A later release may add fields at the end.
typedef struct {
  PetriplotEffectKind kind;
  // The step that it belongs to.
  uint32_t step;
  // What the plot's clock shows in that step.
  PetriplotText time;
  // Empty if its kind has none.
  PetriplotText text;
  // Empty if its kind has none.
  PetriplotList details;
  // Who says a line, and their label. Each is NULL if there is none.
  PetriplotText speaker;
  PetriplotText speaker_label;
  // A line's tags.
  PetriplotList tags;
  // Where a line is said, if only those who are there hear it, or else NULL.
  PetriplotText place;
  // The people who hear such a line.
  PetriplotList present;
  // A line's `text` again, in stretches: each one's style, and then its words. The style is
  // "plain", "italic", "bold" or "bold italic". Empty if the line has no emphasis.
  PetriplotList parts;
  // What translations and recordings know a line by. NULL for all but a line.
  PetriplotText id;
} PetriplotEffect;

// A file in memory.
typedef struct {
  // Its path, such as "story/episodes/raid.xml".
  PetriplotText path;
  const void *contents;
  size_t length;
} PetriplotFile;

// Where a person is, and what they are doing.
typedef struct {
  // Where they are, or else where they are going.
  PetriplotText place;
  // The action that keeps them busy, or NULL.
  PetriplotText doing;
  // The step in which they leave, arrive or are done, if nothing else happens first. -1 if that
  // is far off, or is up to luck or the player.
  int64_t until;
  // Whether they are still on the way.
  bool walking;
} PetriplotWhereabouts;

// The tokens of one look in a container.
typedef struct {
  // Their name, or NULL.
  PetriplotText token;
  PetriplotText colour;
  // NULL if the colour has no states.
  PetriplotText state;
  // The names and values of the colour's fields.
  PetriplotList fields;
  uint32_t count;
} PetriplotTokens;

// One thing that was done to fit a save to a patched plot.
typedef struct {
  // What `name` is the name of: "action", "variable", "token" and so on.
  PetriplotText kind;
  PetriplotText name;
  // For people. The wording may change.
  PetriplotText message;
  // Whether the player lost anything by it.
  bool lost;
  // Whether a restore with no `misfits` refuses the save because of it.
  bool misfit;
} PetriplotAdjustment;

// Something that the player can do now.
typedef struct {
  // "choice" for a choice or a road, "will", or "answer" for one to the open question.
  PetriplotText kind;
  // What `petriplot_choose` takes.
  PetriplotText name;
  // What the player is shown.
  PetriplotText text;
  // For how many seconds it has been on offer. A story counts from when it is first asked.
  double age;
  // After how many it is gone, if the game tells the story nothing. INFINITY if no end is in
  // sight.
  double time_left;
} PetriplotOffer;

// Where a person is, and what they are doing.
typedef struct {
  PetriplotText person;
  PetriplotText label;
  // Where they are, or else where they are going.
  PetriplotText place;
  PetriplotText place_label;
  // The action that keeps them busy, and its label. Both are NULL if there is none.
  PetriplotText doing;
  PetriplotText doing_label;
  // Seconds until they leave, arrive or are done. INFINITY if that cannot be foreseen.
  double time_left;
  // Whether they are still on the way.
  bool walking;
} PetriplotPresence;

// A variable whose value is not the one that the game was last told.
typedef struct {
  PetriplotText name;
  // Its value as the player is shown it.
  PetriplotText text;
  // What the game was last told. The first time, that is the same as `value`.
  int64_t was;
  int64_t value;
} PetriplotChange;

// Something that a plot declares.
typedef struct {
  // "action", "container", "variable", "will", "ending", "person", "place", "episode", "event",
  // "fact" or "effect".
  PetriplotText kind;
  PetriplotText name;
  // In the plot's own language, or NULL.
  PetriplotText label;
} PetriplotPart;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Lets game time pass. It makes no difference how the time is cut up.
PetriplotStatus petriplot_advance(PetriplotStory *story, double seconds);

// Turns a will on, until an action that names it fires or it is withdrawn.
PetriplotStatus petriplot_want(PetriplotStory *story, PetriplotText will);

// Turns a will off.
PetriplotStatus petriplot_withdraw(PetriplotStory *story, PetriplotText will);

// Tells of one of the world's events, which the next step sees.
PetriplotStatus petriplot_post(PetriplotStory *story, PetriplotText event, PetriplotList arguments);

// Says whether one of the world's facts holds, from the next step on. At first none does.
PetriplotStatus petriplot_set_fact(PetriplotStory *story,
                                   PetriplotText fact,
                                   PetriplotList arguments,
                                   bool holds);

// Changes a variable from outside the plot, keeping it within its range.
PetriplotStatus petriplot_set_variable(PetriplotStory *story, PetriplotText name, int64_t value);

// Picks one of the actions of the open question.
PetriplotStatus petriplot_answer(PetriplotStory *story, PetriplotText action);

// Has the director steer the story, by the text of a policy from `petriplot direct`. A save
// holds no policy, so call this again on a restored story.
PetriplotStatus petriplot_direct(PetriplotStory *story, PetriplotText policy);

// Makes any call as a line of `petriplot serve`, for a language that is at home with JSON. If
// that call fails, the response says so, and the status is still PETRIPLOT_STATUS_OK.
PetriplotStatus petriplot_request(PetriplotStory *story,
                                  PetriplotText request,
                                  PetriplotText *response);

// Takes the oldest effect that the game has not had yet, or gives NULL. The effect lasts until
// this function is called again with the story.
PetriplotStatus petriplot_next_effect(PetriplotStory *story, const PetriplotEffect **effect);

// The events that may be called now. To the guard, an event is one of the player's wills.
PetriplotStatus petriplot_legal(PetriplotStory *story, PetriplotList *events);

// Whether the event is one of the legal ones.
PetriplotStatus petriplot_is_legal(PetriplotStory *story, PetriplotText event, bool *is_legal);

// Lets the event happen if it is legal. Otherwise nothing changes, the status is
// PETRIPLOT_STATUS_ILLEGAL, and the message names those that `petriplot_legal` gives.
PetriplotStatus petriplot_try_event(PetriplotStory *story, PetriplotText event);

// The id of an event. An edit of the plot may change it, so look it up after loading.
PetriplotStatus petriplot_event_id(const PetriplotPlot *plot, PetriplotText event, size_t *id);

// As `petriplot_is_legal`, by id.
PetriplotStatus petriplot_is_legal_id(PetriplotStory *story, size_t id, bool *is_legal);

// As `petriplot_try_event`, by id.
PetriplotStatus petriplot_try_event_id(PetriplotStory *story, size_t id);

// The events that have become legal since this was last called, and those that no longer are.
PetriplotStatus petriplot_take_notices(PetriplotStory *story,
                                       PetriplotList *preload,
                                       PetriplotList *unload);

// How far the game can advance before the legal events may change, if it tells the story
// nothing. INFINITY if they never will.
PetriplotStatus petriplot_next_notice(PetriplotStory *story, double *seconds);

// Loads a plot from the `length` bytes at `contents`, which messages call `file_name`. If
// `contents` is NULL, it reads that file. `settings` gives values to the plot's parameters.
PetriplotStatus petriplot_load(PetriplotText file_name,
                               const void *contents,
                               size_t length,
                               PetriplotList settings,
                               PetriplotPlot **plot);

// Loads the plot at `path` among the `count` `files`, which hold its episodes too. Nothing is read
// from a disk.
PetriplotStatus petriplot_load_files(PetriplotText path,
                                     const PetriplotFile *files,
                                     size_t count,
                                     PetriplotList settings,
                                     PetriplotPlot **plot);

// Frees a plot, or NULL. Its stories go on.
void petriplot_free_plot(PetriplotPlot *plot);

// Starts a story. The same plot, seed and calls give the same story on every platform.
PetriplotStatus petriplot_start(const PetriplotPlot *plot, uint64_t seed, PetriplotStory **story);

// Frees a story, or NULL, and all that it has lent.
void petriplot_free_story(PetriplotStory *story);

// All of the story as one line of JSON.
PetriplotStatus petriplot_save(PetriplotStory *story, PetriplotText *save);

// Goes on from the `length` bytes of a save, of this plot or of an earlier version of it.
//
// If `misfits` is NULL, a change that the save does not fit is PETRIPLOT_STATUS_MISFIT.
// Otherwise the story goes on with all that still fits, and such changes are listed there.
// Either way `petriplot_adjustments` tells what was done.
PetriplotStatus petriplot_restore(const PetriplotPlot *plot,
                                  const void *save,
                                  size_t length,
                                  PetriplotList *misfits,
                                  PetriplotStory **story);

// Has the story go on from where it is in a changed plot, and lists what did not fit. It keeps its
// language, its policy and the effects that wait. After a failure it is unchanged.
PetriplotStatus petriplot_reload(PetriplotStory *story,
                                 const PetriplotPlot *plot,
                                 PetriplotList *misfits);

// The play so far, as the text of a trace that `petriplot play --replay` opens.
PetriplotStatus petriplot_trace(PetriplotStory *story, PetriplotText *trace);

// Has the story speak the language of the PO file whose `length` bytes are at `contents`, and
// which messages call `file_name`. If `contents` is NULL, it speaks the plot's own again. A save
// holds no language, so call this again on a restored story.
PetriplotStatus petriplot_set_language(PetriplotStory *story,
                                       PetriplotText file_name,
                                       const void *contents,
                                       size_t length);

// The translation's language, such as "pl", or NULL while the story speaks the plot's own.
PetriplotStatus petriplot_language(PetriplotStory *story, PetriplotText *language);

// Where a person is before the next step. The texts last as long as a list does.
PetriplotStatus petriplot_whereabouts(PetriplotStory *story,
                                      PetriplotText person,
                                      PetriplotWhereabouts *whereabouts);

// The choices that apply in the next step: the name of each, and then what the player is shown.
PetriplotStatus petriplot_choices(PetriplotStory *story, PetriplotList *choices);

// Picks one of the offers for the next step. A choice takes the place of any picked before. What
// is not on offer is refused.
PetriplotStatus petriplot_choose(PetriplotStory *story, PetriplotText choice);

// How far the game can advance before something may happen, if it tells the story nothing.
// INFINITY if nothing ever will.
PetriplotStatus petriplot_next_wake(PetriplotStory *story, double *seconds);

// All the game time that the story has been given.
PetriplotStatus petriplot_elapsed(PetriplotStory *story, double *seconds);

// The step that comes next.
PetriplotStatus petriplot_step(PetriplotStory *story, uint32_t *step);

// The seed that the story's luck comes from.
PetriplotStatus petriplot_seed(PetriplotStory *story, uint64_t *seed);

// The name of the ending, or NULL while the story goes on.
PetriplotStatus petriplot_ending(PetriplotStory *story, PetriplotText *ending);

// The actions that the player must pick one of. The list is empty if nothing is asked.
PetriplotStatus petriplot_question(PetriplotStory *story, PetriplotList *actions);

// A variable's value.
PetriplotStatus petriplot_variable(PetriplotStory *story, PetriplotText name, int64_t *value);

// What is in a container, as an array of `length` looks.
PetriplotStatus petriplot_tokens(PetriplotStory *story,
                                 PetriplotText container,
                                 const PetriplotTokens **tokens,
                                 size_t *length);

// The seconds since the oldest token came of those that `petriplot_tokens` lists at `index`.
PetriplotStatus petriplot_token_age(PetriplotStory *story,
                                    PetriplotText container,
                                    size_t index,
                                    double *seconds);

// What was done to fit the story's save to the plot, as an array of `length` adjustments. It
// lasts as long as a list does.
PetriplotStatus petriplot_adjustments(PetriplotStory *story,
                                      const PetriplotAdjustment **adjustments,
                                      size_t *length);

// The wills that could change the next step.
PetriplotStatus petriplot_available_wills(PetriplotStory *story, PetriplotList *wills);

// What stands in the way of an "action", a "will" or an "ending", as `subject` says: a line for
// each test that fails. The wording is for people, and may change.
PetriplotStatus petriplot_why_not(PetriplotStory *story,
                                  PetriplotText subject,
                                  PetriplotText name,
                                  PetriplotList *reasons);

// All that the player can do now, as an array of `length` offers.
PetriplotStatus petriplot_offers(PetriplotStory *story,
                                 const PetriplotOffer **offers,
                                 size_t *length);

// How long until an "action" next fires, a "will" is on offer or the story comes to an "ending",
// as `subject` says, if the game tells it nothing more. INFINITY if that is not in sight.
PetriplotStatus petriplot_time_until(PetriplotStory *story,
                                     PetriplotText subject,
                                     PetriplotText name,
                                     double *seconds);

// All the people, as an array of `length` entries.
PetriplotStatus petriplot_who_is_where(PetriplotStory *story,
                                       const PetriplotPresence **people,
                                       size_t *length);

// The variables that have changed since this was last called, as an array of `length` changes.
// The first call lists them all. It is cheap enough for each frame.
PetriplotStatus petriplot_take_changes(PetriplotStory *story,
                                       const PetriplotChange **changes,
                                       size_t *length);

// A variable's value as the player is shown it: the value's name, or else its digits.
PetriplotStatus petriplot_variable_text(PetriplotStory *story,
                                        PetriplotText name,
                                        PetriplotText *text);

// What the player is shown for a part: its label in the story's language, or else its name.
// `kind` is as in PetriplotPart.
PetriplotStatus petriplot_label(PetriplotStory *story,
                                PetriplotText kind,
                                PetriplotText name,
                                PetriplotText *label);

// All that a plot declares, as an array of `length` parts. It lasts as long as the plot.
PetriplotStatus petriplot_parts(const PetriplotPlot *plot,
                                const PetriplotPart **parts,
                                size_t *length);

// The files that a plot was read from. The list lasts as long as the plot.
PetriplotStatus petriplot_paths(const PetriplotPlot *plot, PetriplotList *paths);

// The likely slips that were found while loading a plot. The list lasts as long as the plot.
PetriplotStatus petriplot_warnings(const PetriplotPlot *plot, PetriplotList *warnings);

// The library's version, such as "0.1.0".
PetriplotText petriplot_version(void);

// Why the last call that failed on this thread did. It lasts until another one fails there.
PetriplotText petriplot_error(void);

#ifdef __cplusplus
} // extern "C"
#endif // __cplusplus

#endif /* PETRIPLOT_H */
