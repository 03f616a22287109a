// Makes the calls on standard input through the C interface: main PLOT SEED.

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "petriplot.h"

#define TRY(call)                                         \
    do {                                                  \
        PetriplotStatus status = (call);                  \
        if (status != PETRIPLOT_STATUS_OK) return status; \
    } while (0)

enum { MAX_WORDS = 16 };

static PetriplotPlot *plot;
static PetriplotStory *story;

static void show(const char *head, PetriplotList list) {
    fputs(head, stdout);
    for (; *list; list++) printf(" %s", *list);
    putchar('\n');
}

static double ms(double seconds) { return isinf(seconds) ? -1 : seconds * 1000; }

static PetriplotStatus show_effects(void) {
    static const char *kinds[] = {"fired", "say", "do", "ask", "missed", "end", "move"};
    for (;;) {
        const PetriplotEffect *effect;
        TRY(petriplot_next_effect(story, &effect));
        if (!effect) return PETRIPLOT_STATUS_OK;
        if (effect->kind > PETRIPLOT_EFFECT_KIND_MOVE) continue;
        printf("%" PRIu32 " %s %s [%s]", effect->step, effect->time, kinds[effect->kind], effect->text);
        if (effect->id) printf(" %s", effect->id);
        show("", effect->details);
    }
}

static PetriplotStatus show_status(void) {
    uint32_t step;
    double elapsed, wake, notice;
    TRY(petriplot_step(story, &step));
    TRY(petriplot_elapsed(story, &elapsed));
    TRY(petriplot_next_wake(story, &wake));
    TRY(petriplot_next_notice(story, &notice));
    printf("step %" PRIu32 " elapsed %.0f wake %.0f notice %.0f\n", step, ms(elapsed), ms(wake), ms(notice));

    PetriplotList question;
    TRY(petriplot_question(story, &question));
    show("question", question);
    PetriplotText ending[2] = {NULL, NULL};
    TRY(petriplot_ending(story, ending));
    show("ending", ending);
    return PETRIPLOT_STATUS_OK;
}

// With `misfits`, what does not fit is listed there.
static PetriplotStatus restore(const char *save, PetriplotList *misfits) {
    PetriplotStory *restored;
    TRY(petriplot_restore(plot, save, strlen(save), misfits, &restored));
    petriplot_free_story(story);
    story = restored;
    return PETRIPLOT_STATUS_OK;
}

// It lasts until the next file is read.
static const char *contents(const char *path) {
    static char text[1 << 22];
    FILE *file = fopen(path, "rb");
    text[file ? fread(text, 1, sizeof text - 1, file) : 0] = '\0';
    if (file) fclose(file);
    return text;
}

static PetriplotStatus load(const char *path) {
    PetriplotPlot *patched;
    TRY(petriplot_load(path, NULL, 0, NULL, &patched));
    petriplot_free_plot(plot);
    plot = patched;
    return PETRIPLOT_STATUS_OK;
}

static const char *or_dash(const char *text) { return text ? text : "-"; }

#define IS(name) (strcmp(word[0], name) == 0)

// The calls for what a game shows.
static PetriplotStatus screen_call(PetriplotList word) {
    PetriplotText text[2] = {NULL, NULL};
    size_t length;
    if (IS("choose")) return petriplot_choose(story, word[1]);
    if (IS("offers")) {
        const PetriplotOffer *it;
        TRY(petriplot_offers(story, &it, &length));
        for (; length > 0; length--, it++)
            printf("%s %s [%s] age %.0f left %.0f\n", it->kind, it->name, it->text, ms(it->age), ms(it->time_left));
    } else if (IS("until")) {
        double seconds;
        TRY(petriplot_time_until(story, word[1], word[2], &seconds));
        printf("%.0f\n", ms(seconds));
    } else if (IS("people")) {
        const PetriplotPresence *it;
        TRY(petriplot_who_is_where(story, &it, &length));
        for (; length > 0; length--, it++) {
            printf("%s [%s] %s [%s] %d ", it->person, it->label, it->place, it->place_label, it->walking);
            printf("%s [%s] left %.0f\n", or_dash(it->doing), or_dash(it->doing_label), ms(it->time_left));
        }
    } else if (IS("changes")) {
        const PetriplotChange *it;
        TRY(petriplot_take_changes(story, &it, &length));
        for (; length > 0; length--, it++)
            printf("%s %" PRId64 " %" PRId64 " [%s]\n", it->name, it->was, it->value, it->text);
    } else if (IS("text")) {
        TRY(petriplot_variable_text(story, word[1], text));
        puts(*text);
    } else if (IS("parts")) {
        const PetriplotPart *it;
        TRY(petriplot_parts(plot, &it, &length));
        for (; length > 0; length--, it++) {
            TRY(petriplot_label(story, it->kind, it->name, text));
            printf("%s %s [%s] [%s]\n", it->kind, it->name, or_dash(it->label), *text);
        }
    } else if (IS("language")) {
        const char *po = word[1] ? contents(word[1]) : NULL;
        TRY(petriplot_set_language(story, word[1], po, po ? strlen(po) : 0));
        TRY(petriplot_language(story, text));
        show("language", text);
    } else if (IS("version")) {
        puts(petriplot_version());
    } else {
        puts("error: no such call");
    }
    return PETRIPLOT_STATUS_OK;
}

static PetriplotStatus call(PetriplotList word) {
    PetriplotList list, other;
    PetriplotText save;
    if (IS("advance")) return petriplot_advance(story, atof(word[1]));
    if (IS("want")) return petriplot_want(story, word[1]);
    if (IS("withdraw")) return petriplot_withdraw(story, word[1]);
    if (IS("post")) return petriplot_post(story, word[1], word + 2);
    if (IS("fact")) return petriplot_set_fact(story, word[1], word + 3, strcmp(word[2], "true") == 0);
    if (IS("set")) return petriplot_set_variable(story, word[1], atoll(word[2]));
    if (IS("answer")) return petriplot_answer(story, word[1]);
    if (IS("direct")) return petriplot_direct(story, contents(word[1]));
    if (IS("effects")) return show_effects();
    if (IS("status")) return show_status();
    if (IS("restore")) return restore(word[1], NULL);
    if (IS("variable")) {
        int64_t value;
        TRY(petriplot_variable(story, word[1], &value));
        printf("%" PRId64 "\n", value);
    } else if (IS("tokens")) {
        const PetriplotTokens *it;
        size_t length;
        TRY(petriplot_tokens(story, word[1], &it, &length));
        for (size_t i = 0; i < length; i++, it++) {
            double seconds;
            TRY(petriplot_token_age(story, word[1], i, &seconds));
            printf("%" PRIu32 " %s %s %s age %.0f", it->count, or_dash(it->token), it->colour, or_dash(it->state), ms(seconds));
            show("", it->fields);
        }
    } else if (IS("wills")) {
        TRY(petriplot_available_wills(story, &list));
        show("wills", list);
    } else if (IS("why")) {
        TRY(petriplot_why_not(story, word[1], word[2], &list));
        show("why", list);
    } else if (IS("legal")) {
        TRY(petriplot_legal(story, &list));
        show("legal", list);
    } else if (IS("is-legal")) {
        size_t id;
        bool by_name, by_id;
        TRY(petriplot_event_id(plot, word[1], &id));
        TRY(petriplot_is_legal(story, word[1], &by_name));
        TRY(petriplot_is_legal_id(story, id, &by_id));
        printf("%zu %s %s\n", id, by_name ? "true" : "false", by_id ? "true" : "false");
    } else if (IS("try")) {
        PetriplotStatus tried = petriplot_try_event(story, word[1]);
        if (tried != PETRIPLOT_STATUS_ILLEGAL) return tried;
        TRY(petriplot_legal(story, &list));
        show("only", list);
    } else if (IS("notices")) {
        TRY(petriplot_take_notices(story, &list, &other));
        show("preload", list);
        show("unload", other);
    } else if (IS("save")) {
        TRY(petriplot_save(story, &save));
        puts(save);
        return restore(save, NULL);
    } else if (IS("reload")) {
        TRY(load(word[1]));
        TRY(petriplot_reload(story, plot, &list));
        show("misfits", list);
    } else if (IS("trace")) {
        PetriplotText trace;
        TRY(petriplot_trace(story, &trace));
        fputs(trace, stdout);
    } else if (IS("patch")) {
        TRY(load(word[1]));
        TRY(petriplot_save(story, &save));
        TRY(restore(save, &list));
        show("misfits", list);
        const PetriplotAdjustment *adjustments;
        size_t count;
        TRY(petriplot_adjustments(story, &adjustments, &count));
        for (const PetriplotAdjustment *it = adjustments; count--; it++)
            printf("adjusted %s %s lost %d misfit %d\n", it->kind, it->name, it->lost, it->misfit);
        uint64_t seed;
        TRY(petriplot_seed(story, &seed));
        printf("seed %llu\n", (unsigned long long)seed);
    } else {
        return screen_call(word);
    }
    return PETRIPLOT_STATUS_OK;
}

int main(int argc, char **argv) {
    if (argc != 3) return fputs("usage: main PLOT SEED\n", stderr), 2;
    if (petriplot_load(argv[1], NULL, 0, NULL, &plot) || petriplot_start(plot, strtoull(argv[2], NULL, 10), &story))
        return fprintf(stderr, "%s\n", petriplot_error()), 2;
    for (char line[1024]; fgets(line, sizeof line, stdin);) {
        printf("> %s", line);
        PetriplotText words[MAX_WORDS + 1] = {strtok(line, " \n")};
        for (int i = 1; i < MAX_WORDS && words[i - 1]; i++) words[i] = strtok(NULL, " \n");
        if (words[0] && call(words) != PETRIPLOT_STATUS_OK) printf("error: %s\n", petriplot_error());
    }
    petriplot_free_story(story);
    petriplot_free_plot(plot);
}
