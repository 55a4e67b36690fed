# What is said, and when. sim/surgery/words/grammar.h describes the notation.
#
# step_*    a phase, or a step of another procedure, begins     keystep_*   the title of that step
# action_*  an action begins or goes on                         deed_*      an action, in keysteps and the abstract
# event_*   an event has just happened                          abstract_*  the abstract's first sentence
#
# Facts: side, gauge, dye, lamp, finding, and membrane (the one involved). A template may state only what its trigger
# and these facts make true.

we: [I, we]
erm: [epiretinal membrane, ERM, epiretinal membrane]
ilm: [internal limiting membrane, ILM]
gently: [gently, slowly, carefully, steadily, ""]
forceps: [forceps, "{gauge} gauge forceps", microforceps]
cutter: [cutter, vitrectomy probe, "{gauge} gauge cutter", vitrector]
macula: [macula, posterior pole, central retina]

step_anterior_preparation:
  - "{we} (start|begin|set up) on the outside of this {side} eye"
  - "the speculum is in and the {side} eye is (draped|ready|prepared)"
  - "this is a three-port, {gauge} gauge (setup|pars plana approach)"
step_posterior_preparation:
  - "{we} (go|move|switch) to the wide-angle view for the vitrectomy"
  - "the {cutter} and the {lamp} are (inside|in the eye|in place)"
step_membrane_identification:
  - "{we} (need|want) to (see|find|show) the membrane, so it gets some {dye}"
  - "(it is time|the next job is) to stain the {macula}"
step_membrane_peeling:
  - "{we} (can start|begin|move on to) the peel(| itself| under high magnification)"
  - "the (peeling|delicate part) (starts|begins) (here|over the macula)"
step_retina_stabilization:
  - "{we} (finish|end|close) with a (careful|full|good) look at the periphery"
  - "(back in|returning to) the wide view, {we} make sure that the retina is (safe|secure)"
step_position:
  - "the (subretinal|fine|injection) cannula is (over|above|near) the {macula}"
step_advance:
  - "{action_advance}"
step_inject:
  - "{action_inject}"
step_survey:
  - "{we} scan (through|across) the fovea of this {side} eye (at several angles|in a radial pattern)"

action_insert_trocar:
  - "{we} {gently} (insert|place|put in) a (trocar|{gauge} gauge trocar|valved port) (through the pars plana|behind the limbus)"
  - "the (blade|trocar) (goes|passes|slides) through the (sclera|conjunctiva and sclera) (at an angle|obliquely)"
  - "this (port|sclerotomy) (sits|goes in) a few millimetres (behind|from) the limbus"
action_attach_infusion:
  - "{we} (connect|attach|plug in) the infusion (line|tubing)"
  - "the infusion (goes|is connected) (to|on) the inferotemporal port"
action_vitrectomy:
  - "{we} {gently} (remove|clear|cut away) the (core|central) vitreous (with the {cutter}|)"
  - "the {cutter} (takes|eats|draws in) the (gel|vitreous|vitreous strands) (bit by bit|from the middle of the eye|above the retina)"
  - "the (core vitrectomy|vitreous removal) (continues|is under way|goes on) under the {lamp}"
action_stain:
  - "{we} {gently} (inject|puff|release|apply) {dye} (over|onto|above) the {macula}"
  - "the {dye} (billows out|spreads|flows from the cannula|sinks) (over|towards) the {macula}"
action_wash:
  - "{we} (wash out|aspirate|clear|rinse away) the (excess|loose|remaining) (dye|{dye})"
  - "the {cutter} (clears|aspirates) the (dye|{dye}) (so that we can see again|from the cavity)"
action_inspect:
  - "{we} (pause|stop for a moment|hold still) (to look at|and study|and check) the (surface|{macula})"
  - "the {forceps} (hover|wait|stay) (well above|clear of) the retina while {we} look"
action_scrape:
  - "{we} {gently} (stroke|brush) the surface with the scraper to (loosen it|raise an edge)"
action_approach:
  - "{we} {gently} (bring|lower|take) the tip (down to|towards|close to) the (surface|retina)"
  - "the tip (comes down|descends) (to meet|towards) its (own shadow|shadow)"
action_pull:
  - "{we} {gently} (peel|pull|draw|lead) the {membrane} (along the surface|tangentially|around the fovea|across the macula)"
  - "the flap (follows|hangs from|trails behind) the {forceps} as {we} (pull|peel)"
  - "{we} keep the (traction|pull) on the {membrane} (even|smooth|under control)"
action_remove:
  - "{we} {gently} (lift|carry|take) this piece of {membrane} (away|up towards the port|off the macula)"
action_trim:
  - "the {cutter} (comes back|returns) to (tidy up|look for loose shreds)"
action_indent:
  - "{we} (indent|depress) the sclera and (check|search|examine) the (periphery|peripheral retina) (for breaks|for tears|all round)"
  - "(scleral depression|indentation) (brings|lifts) the (periphery|far retina) into view"
action_laser:
  - "{we} (add|apply|place) (a row of|some|a few) laser (spots|burns) in the periphery"
  - "the (endolaser|laser probe) (leaves|makes) (pale|white) (burns|spots) on the peripheral retina"
action_exchange:
  - "{we} (do|perform|finish with) a fluid-air exchange(| over the disc)"
  - "air (comes in|fills the eye) as {we} (drain|aspirate) the fluid (over|near) the (disc|optic nerve)"
action_advance:
  - "{we} {gently} (advance|push|ease) the (needle|cannula) (into|towards) the retina"
action_inject:
  - "{we} {gently} inject (under|beneath) the retina"
  - "the bleb (rises|grows|spreads) as the fluid goes in"
action_withdraw:
  - "{we} {gently} (withdraw|take out|pull back) the (needle|cannula)"

event_grasp:
  - "{we} (have|have got|now hold) (an edge of|a grip on|a fold of) the {membrane}"
  - "the (jaws|{forceps}) (have closed on|have caught|have pinched) the {membrane}"
event_miss:
  - "that (grasp|pinch|attempt) (missed|caught nothing|came up empty)"
  - "the (jaws|{forceps}) closed (on nothing|too high|short of the tissue)"
event_tear:
  - "the (flap|{membrane}) (tore|has torn|ripped) (there|near the jaws|under the pull)"
event_release:
  - "{we} (have let go of|have released|let go of) the (flap|{membrane})"
event_removal:
  - "(that|a) piece of {membrane} is out(| of the eye)"
event_retinal_touch:
  - "that (pressed on|touched|dented) the retina (harder than I like|a little too firmly)"
event_bleed:
  - "there is a (small|tiny|pinpoint) (bleed|haemorrhage) (there|on the surface|now)"
event_puncture:
  - "the retina (has given way|has yielded) and the tip is (in|through the surface)"

keystep_anterior_preparation: [Preparation of the front of the eye, Setting up the ports, Anterior preparation]
keystep_posterior_preparation: [Core vitrectomy, Clearing the vitreous cavity, Posterior preparation]
keystep_membrane_identification: [Showing the membrane, Staining the macula, Membrane identification]
keystep_membrane_peeling: [Peeling, Membrane peeling, Removal of the membrane]
keystep_retina_stabilization: [Securing the retina, Final checks, Retina stabilization]
keystep_position: [The cannula moves above the retina]
keystep_advance: [Entering the retina]
keystep_inject: [Subretinal injection]
keystep_survey: [Radial scans through the fovea]

deed_insert_trocar: ["trocars go in"]
deed_attach_infusion: ["the infusion line is attached"]
deed_vitrectomy: ["the cutter removes the core vitreous"]
deed_stain: ["{dye} is applied"]
deed_wash: ["the excess dye is washed out"]
deed_scrape: ["a scraper loosens the surface"]
deed_indent: ["the periphery is indented and checked"]
deed_laser: ["laser is applied"]
deed_exchange: ["fluid is exchanged for air"]
deed_inject: ["fluid is injected under the retina"]

abstract_erm_peel: ["a {gauge} gauge (pars plana vitrectomy|vitrectomy) for membrane peeling in a {side} eye with {finding}"]
abstract_subretinal_injection: ["a subretinal injection with {gauge} gauge instruments in a {side} eye with {finding}"]
abstract_survey: ["an OCT survey of a {side} eye with {finding}"]
