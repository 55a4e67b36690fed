# How each speaker wraps a remark from remarks.yaml. A rule here replaces the one of the same name there.
terse:
  sentence: ["{remark}.", "{remark}.", "(now|here|and|okay,) {remark}."]
  aside: ["(good|all fine|nothing unusual) (so far|here)", "(a little more|slightly less) light, please", "focus, please"]
teaching:
  sentence:
    - "{remark}."
    - "(notice that|as you can see,|at this point|in this step|observe how|you will see that) {remark}."
    - "{remark}, (as the video shows|which is my usual practice|and it is worth watching closely|without any hurry)."
  aside:
    - "(patience|a steady hand|a clear view) matters more than speed in (macular|this kind of) surgery"
    - "most patients (ask|want to know) how long (recovery|the eye) will take (to settle|afterwards)"
    - "I (always|usually) review the (scans|notes) on the morning of surgery"
chatty:
  sentence:
    - "(so|okay, so|right,|all right,|and now|well,|you know,) {remark}."
    - "(so|okay,|and|now) {remark}, (just like that|there we go|you see|nice and easy|if you can see that)."
  aside:
    - "(thanks for watching|thank you for all the comments), (by the way|everyone)"
    - "this (was|is) our (second|third|last) case of the (day|morning)"
    - "(sorry about|please excuse) the (sound|recording) (today|on this one)"
