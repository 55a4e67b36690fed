# Questions about simulated operations. The last two of each list of wordings are held out: no training question has them.
clip: [in this clip, in this part, in this step, here, during this step, in this stretch, in the part shown, at this stage]
video: [in this video, in the whole video, in the footage, in the recording, in the full video, in this recording]
named: ["in the step where {event}", "in the part where {event}", "at the stage when {event}", "in the clip in which {event}",
        "during the part when {event}", "in the stretch where {event}", "during the step in which {event}"]

questions:
  summary:
    - Describe what happens {when}.
    - What is done {when}?
    - Summarise the work {when}.
    - Give an account of the surgery {when}.
    - "{when}, what takes place?"
    - Tell me what the surgeon does {when}.
    - Write a short description of the events {when}.
    - Give a summary of what happens {when}.
    - "{when}, describe the surgeon's work."
  plan:
    - "{when}, what comes next, and why?"
    - What follows the work {when}, and for what reason?
    - "{when}, which step is next?"
    - What will the surgeon do after the work {when}?
    - "{when}, what is planned next, and to what end?"
    - Name the step that follows what is done {when}.
    - "{when}, what happens afterwards?"
    - What is the next step after the one {when}, and why?
    - "{when}, what will follow, and for what purpose?"
  prerequisites:
    - "{when}, what came just before?"
    - What is done right before the work {when}?
    - "{when}, which step was the previous one?"
    - Name the step that precedes what is done {when}.
    - "{when}, what was done earlier?"
    - Which step led up to the work {when}?
    - "{when}, what happened beforehand?"
    - What was the previous step before the one {when}?
    - "{when}, which work preceded it?"
  purpose:
    - Why is the work {when} done?
    - What is the purpose of the work {when}?
    - "{when}, what is the surgeon's aim?"
    - Give the reason for what is done {when}.
    - "{when}, what is the goal?"
    - What does the surgeon want to achieve {when}?
    - "{when}, why is this needed?"
    - "{when}, what purpose does the work serve?"
    - Why does the surgeon do what is done {when}?
  instruments: # The light pipe is not one.
    - Which working instruments are used {when}?
    - What tools does the surgeon work with {when}?
    - "{when}, name the instruments, apart from the light."
    - List the working tools {when}.
    - "{when}, which instrument does the work?"
    - What does the surgeon operate with {when}?
    - "{when}, what tool is in the working hand?"
    - "{when}, with which tools is the work done?"
    - Name each working instrument {when}.
  dye:
    - Which dye is used {when}?
    - What stain is applied {when}?
    - "{when}, name the dye."
    - "{when}, what is the membrane stained with?"
    - What is the staining agent {when}?
    - Identify the dye seen {when}.
    - "{when}, what colouring is injected?"
    - "{when}, which stain does the surgeon use?"
    - What kind of dye appears {when}?
  closest:
    - How close does the tip come to the retina {when}?
    - What is the smallest distance between tool and retina {when}?
    - "{when}, how near does the instrument get to the retina?"
    - Give the closest approach of the tip {when}.
    - "{when}, what is the least gap under the tip?"
    - How far from the retina does the tool stay {when}?
    - "{when}, how low does the tip go?"
    - "{when}, how close to the retina is the tool at its nearest?"
    - What is the tip's shortest distance from the retina {when}?
  grasps:
    - How many grasps take hold {when}?
    - How many times is the membrane grasped {when}?
    - "{when}, count the successful grasps."
    - "{when}, how often do the forceps catch the membrane?"
    - What is the number of grasps {when}?
    - Count how often the jaws take hold {when}.
    - "{when}, how many grips succeed?"
    - "{when}, how many times do the forceps take hold?"
    - Give the count of grasps that succeed {when}.
  tear:
    - Does the flap tear {when}?
    - Is the membrane torn {when}?
    - "{when}, does the flap rip?"
    - "{when}, is there a tear in the flap?"
    - Does the membrane break while it is pulled {when}?
    - Say whether the flap tears {when}.
    - "{when}, did the flap get torn?"
    - "{when}, does the membrane tear?"
    - Can a torn flap be seen {when}?
  notice:
    - What should the surgeon do better {when}?
    - What went wrong {when}, and what would you suggest?
    - "{when}, what advice would you give?"
    - "{when}, is there a fault to correct?"
    - Give a suggestion for the technique {when}.
    - What mistake should be avoided {when}?
    - "{when}, how could the peel be improved?"
    - "{when}, what would you suggest to the surgeon?"
    - Is there any advice for improving the work {when}?
  happens:
    - "{when}, is it true that {subject}?"
    - "{when}, can we see that {subject}?"
    - "Yes or no: {when}, {subject}."
    - "{when}, is it the case that {subject}?"
    - Say whether {subject} {when}.
    - "{when}, check whether {subject}."
    - "{when}, does it happen that {subject}?"
    - "{when}, can you confirm that {subject}?"
    - Tell me whether {subject} {when}.

# By action. Descriptions use the first wording.
events:
  insert_trocar: [trocars go in, the ports are placed, a trocar is inserted, the sclera is entered with a trocar,
                  the surgeon makes the ports, a port is inserted, the trocars are placed]
  attach_infusion: [the infusion is attached, the infusion line is connected, the fluid line goes on,
                    the surgeon plugs in the infusion, a tube is fitted to a port, the infusion tube is fitted,
                    the fluid line is attached]
  vitrectomy: [the vitreous is cut, the gel is removed, the vitrectomy is done, the cutter clears the vitreous,
               the core of the gel is cut away, the vitreous gel is cleared, the surgeon performs the vitrectomy]
  stain: [dye is injected, the membrane is stained, the stain is applied, the cannula releases dye,
          the surgeon stains the macula, the dye is applied, the macula is stained]
  wash: [dye is washed out, the excess stain is rinsed away, the loose dye is aspirated, the surgeon washes the macula,
         the stain is sucked out, the excess dye is rinsed out, the loose stain is washed away]
  inspect: [forceps hover, the surgeon inspects the macula with forceps, the surface is inspected,
            the forceps look for an edge, the retina is examined with forceps, the macula is inspected,
            the surgeon hovers with forceps]
  scrape: [an edge is scraped up, the scraper is used, the surface is scraped, a scraper loosens the membrane,
           the surgeon brushes the membrane, the membrane is scraped, the surgeon uses a scraper]
  pull: [the membrane is pulled off, the flap is peeled, the forceps pull the flap, the surgeon peels the membrane,
         the peel advances, the membrane is peeled away, the surgeon pulls on the flap]
  trim: [the rim is trimmed, the cutter trims the membrane, the surgeon trims the edge, the ragged edge is cut off,
         the remnants are trimmed, the edge is trimmed, the surgeon trims the rim]
  indent: [the periphery is checked, the eye wall is indented, the surgeon searches the periphery for breaks,
           the outer retina is examined, indentation is done, the periphery is indented,
           the surgeon checks the outer retina for breaks]
  laser: [laser is applied, the retina is lasered, the surgeon uses the laser, laser burns are made,
          the laser probe fires, burns are made with the laser, the surgeon applies laser]
  exchange: [air is let in, fluid is exchanged for air, the eye is filled with air, the air exchange is done,
             air replaces the fluid, the fluid is replaced by air, the surgeon fills the eye with air]
  advance: [the needle enters the retina, the cannula is advanced, the retina is punctured, the needle goes in,
            the surgeon advances the needle, the cannula enters the retina, the needle is advanced]
  inject: [a bleb is raised, fluid is injected under the retina, the bleb grows, the surgeon injects the bleb,
           the retina lifts, a bleb is injected, the retina is lifted by fluid]

# By phase: its name, and what it is for.
steps:
  anterior_preparation: [port placement, to let the tools in]
  posterior_preparation: [vitrectomy, to clear the way]
  membrane_identification: [staining, to show the membrane]
  membrane_peeling: [peeling, to free the macula]
  retina_stabilization: [a final check, to keep the retina attached]
dyes: {brilliant_blue: brilliant blue, icg: indocyanine green, trypan_blue: trypan blue, triamcinolone: triamcinolone}
# By event, the gravest first.
advice:
  retinal_touch: The retina was pressed; stay higher.
  tear: The flap tore; pull more slowly.
  miss: A grasp missed; go a little deeper.
