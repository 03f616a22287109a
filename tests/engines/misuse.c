// A slip in a C caller gets a status and a message, and the story goes on.

#include <assert.h>
#include <math.h>
#include <string.h>

#include "petriplot.h"

#define SUCCEEDS(call) assert((call) == PETRIPLOT_STATUS_OK)
#define FAILS(call, status, words) assert((call) == PETRIPLOT_STATUS_##status && strstr(petriplot_error(), words))

int main(void) {
    const char *xml =
        "<plot version='1'><parameter name='most'/><variable name='n' max='$most' initial='$most'/>"
        "<will name='go'/><action name='goes'><will name='go'/></action></plot>";
    PetriplotText settings[] = {"most", "4", NULL}, odd[] = {"most", NULL}, text;
    PetriplotPlot *plot;
    PetriplotStory *story, *other;
    int64_t value;

    assert(strcmp(petriplot_error(), "") == 0);
    FAILS(petriplot_load("absent.xml", NULL, 0, NULL, &plot), BAD_PLOT, "absent.xml");
    assert(plot == NULL);
    FAILS(petriplot_load("cut.xml", xml, 30, NULL, &plot), BAD_PLOT, "cut.xml:1");
    FAILS(petriplot_load("n.xml", xml, strlen(xml), odd, &plot), BAD_CALL, "`most` has no value");
    FAILS(petriplot_load("n.xml", xml, strlen(xml), settings, NULL), BAD_CALL, "is null");
    SUCCEEDS(petriplot_load("n.xml", xml, strlen(xml), settings, &plot));
    FAILS(petriplot_start(NULL, 0, &story), BAD_CALL, "the plot is null");
    SUCCEEDS(petriplot_start(plot, 0, &story));

    FAILS(petriplot_advance(NULL, 1), BAD_CALL, "the story is null");
    FAILS(petriplot_advance(story, NAN), BAD_CALL, "NaN");
    FAILS(petriplot_advance(story, INFINITY), BAD_CALL, "inf");
    FAILS(petriplot_want(story, NULL), BAD_CALL, "the will is null");
    FAILS(petriplot_want(story, "g\xF6"), BAD_CALL, "not UTF-8");
    FAILS(petriplot_want(story, "ga"), UNKNOWN, "did you mean `go`?");
    FAILS(petriplot_answer(story, "goes"), REFUSED, "nothing is asked");
    FAILS(petriplot_try_event_id(story, 1), UNKNOWN, "no event has the id 1");
    FAILS(petriplot_variable(story, "n", NULL), BAD_CALL, "is null");
    FAILS(petriplot_restore(plot, NULL, 0, NULL, &other), BAD_CALL, "the save is null");
    SUCCEEDS(petriplot_save(story, &text));
    FAILS(petriplot_restore(plot, text, strlen(text) - 1, NULL, &other), BAD_SAVE, "cut short");
    SUCCEEDS(petriplot_request(story, "{\"call\":\"dance\"}", &text));
    assert(strstr(text, "\"kind\":\"bad_call\""));

    // A story outlasts its plot, and an effect outlasts the questions that are asked meanwhile.
    const PetriplotEffect *effect;
    petriplot_free_plot(plot);
    SUCCEEDS(petriplot_try_event_id(story, 0));
    SUCCEEDS(petriplot_advance(story, 0));
    FAILS(petriplot_next_effect(story, NULL), BAD_CALL, "is null");
    SUCCEEDS(petriplot_next_effect(story, &effect));
    SUCCEEDS(petriplot_save(story, &text));
    SUCCEEDS(petriplot_variable(story, "n", &value));
    assert(value == 4 && strcmp(effect->text, "goes") == 0);
    petriplot_free_story(story);
    petriplot_free_story(NULL);
    petriplot_free_plot(NULL);
}
