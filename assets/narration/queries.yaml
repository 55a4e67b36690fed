# For retrieval: one description of each action, worded apart from remarks.yaml so that the score is not circular.
insert_trocar: A sharp blade pushes a small port through the white of the eye.
attach_infusion: A fluid tube is plugged into one of the ports.
vitrectomy: A probe chews and sucks out the gel that fills the eye.
stain: Colour is squirted onto the back of the eye.
wash: Leftover colour is sucked away again.
inspect: The surgeon looks the retina over without touching it.
scrape: A soft brush rubs the film to raise an edge.
approach: Open forceps come down towards the film.
grasp: The jaws shut on an edge of the film.
pull: Shut forceps drag the film off the retina.
release: The jaws open and drop the film.
remove: A loose piece of film is carried out of the eye.
trim: A probe nibbles the ragged rim of the film.
indent: The wall of the eye is pressed inwards to search its outer part.
laser: Small burns are made in the outer retina.
exchange: Air takes the place of the fluid.
advance: A fine needle slides into the retina.
inject: Fluid lifts the retina into a blister.
